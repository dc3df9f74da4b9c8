/* Questions about a profile's whole call tree, of which a flame graph draws only a part. */
(() => {
  "use strict";

  let loading = null;

  function parse(text) {
    const [head, numbers = "", ...names] = text.split("\n");
    const [total, complete] = head.split(" ").map(Number);
    const fields = numbers.split(" ").map(Number);
    const nodes = [];
    for (let i = 0; i + 2 < fields.length; i += 3) {
      nodes.push({ depth: fields[i], name: names[fields[i + 1]], percent: (100 * fields[i + 2]) / total });
    }
    return { nodes, names, complete: complete === 1 };
  }

  /* Nested matches, as under recursion, count once. */
  function measure({ nodes }, names) {
    const found = { frames: 0, percent: 0 };
    let inside = Infinity;
    for (const { depth, name, percent } of nodes) {
      if (depth <= inside) inside = Infinity;
      if (!names.has(name)) continue;
      found.frames++;
      if (inside !== Infinity) continue;
      found.percent += percent;
      inside = depth;
    }
    return found;
  }

  /* A function's callers and callees, as [name, percent], heaviest first. */
  function neighbours({ nodes }, wanted) {
    const sums = [new Map(), new Map()];
    const path = [];
    for (const { depth, name, percent } of nodes) {
      path.length = depth;
      const caller = path.at(-1);
      path.push(name);
      if (depth === 0 || (name !== wanted && caller !== wanted)) continue;
      if (path.some((outer, i) => i + 1 < depth && outer === caller && path[i + 1] === name)) continue;
      if (name === wanted) sums[0].set(caller, (sums[0].get(caller) ?? 0) + percent);
      if (caller === wanted) sums[1].set(name, (sums[1].get(name) ?? 0) + percent);
    }
    return sums.map((sum) => [...sum].sort((a, b) => b[1] - a[1]));
  }

  window.covlap = { ...window.covlap, stacks: { measure, neighbours, load: () => (loading ??= window.covlap.data("stacks").then(parse)) } };
})();
