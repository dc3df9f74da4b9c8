// Zoom and search for flame graphs, and the buttons of the call tree.
(() => {
  "use strict";

  const NARROW_PIXELS = 18;
  const MAX_NEIGHBOURS = 5;

  // A frame's `path` is a hash of the functions that lead to it, so it is the same in every report.
  function readFrames(graph) {
    const frames = [...graph.querySelectorAll(".flame-frame")].map((element) => {
      const title = element.querySelector("title").textContent;
      const [, name, percent] = /^(.*?): ([\d.]+)%(?:;.*)?$/s.exec(title) ?? [title, title, 100];
      const [x, y, width] = ["x", "y", "width"].map((side) => parseFloat(element.getAttribute(side)));
      return { element, x, y, width, title, name, percent: Number(percent) };
    });
    const rows = new Map(frames.map(({ y }) => [y, []]));
    for (const frame of frames) rows.get(frame.y).push(frame);
    let above = [];
    for (const y of [...rows.keys()].sort((a, b) => a - b)) {
      const row = rows.get(y).sort((a, b) => a.x - b.x);
      let at = 0;
      for (const frame of row) {
        while (above[at + 1]?.x <= frame.x + frame.width / 2) at++;
        Object.assign(frame, { row, parent: above[at], children: [] });
        frame.parent?.children.push(frame);
        frame.path = (Math.imul(frame.parent?.path ?? 0, 16777619) ^ frame.element.dataset.key) >>> 0;
      }
      above = row;
    }
    return frames;
  }

  // By its call path, or if that is gone, the widest frame of the function. Never another function.
  function findFrame(frames, name, path) {
    const onPath = frames.filter((frame) => frame.path.toString(36) === path && frame.element.dataset.key);
    const named = frames.filter((frame) => frame.name === name).sort((a, b) => b.width - a.width);
    return onPath.find((frame) => frame.name === name) ?? (onPath.length === 1 ? onPath[0] : named[0]);
  }

  // Edges are rounded, so a frame is placed by its middle.
  function spans(outer, inner) {
    const middle = inner.x + inner.width / 2;
    return middle >= outer.x && middle <= outer.x + outer.width;
  }

  function zoom(graph, frames, target) {
    const pixels = graph.getBoundingClientRect().width || window.innerWidth;
    for (const frame of frames) {
      const above = frame.y < target.y;
      const visible = above ? spans(frame, target) : spans(target, frame);
      const width = above ? 100 : (100 * frame.width) / target.width;
      frame.element.classList.toggle("flame-hidden", !visible);
      frame.element.classList.toggle("flame-above", above);
      frame.element.classList.toggle("flame-narrow", (width * pixels) / 100 < NARROW_PIXELS);
      if (visible) {
        frame.element.setAttribute("x", `${above ? 0 : (100 * (frame.x - target.x)) / target.width}%`);
        frame.element.setAttribute("width", `${width}%`);
      }
    }
  }

  // Plain text first, since names such as "operator[]" are full of special characters.
  function findNames(names, query) {
    const literal = names.filter((name) => name.toLowerCase().includes(query.toLowerCase()));
    try {
      const pattern = new RegExp(query, "i");
      return new Set(literal.length > 0 ? literal : names.filter((name) => pattern.test(name)));
    } catch {
      return new Set(literal);
    }
  }

  // Nested matches, as under recursion, count once.
  function coveredPercent(matches) {
    let covered = 0;
    let edge = 0;
    for (const frame of [...matches].sort((a, b) => a.x - b.x)) {
      covered += Math.max(0, frame.x + frame.width - Math.max(edge, frame.x));
      edge = Math.max(edge, frame.x + frame.width);
    }
    return covered;
  }

  // Only a profile's own graph has the whole tree behind it.
  const stacksOf = (flame) => (flame.closest(".flame-of-stacks") ? window.covlap.stacks.load() : null);

  async function search(flame, frames, query) {
    const stacks = query ? await stacksOf(flame) : null;
    if (query !== flame.querySelector(".flame-search").value) return;
    const named = frames.slice(1);
    const names = query ? findNames([...(stacks?.names ?? []), ...named.map(({ name }) => name)], query) : new Set();
    const matches = named.filter(({ name }) => names.has(name));
    flame.classList.toggle("flame-searching", query !== "");
    named.forEach(({ element, name }) => element.classList.toggle("flame-match", names.has(name)));
    const all = stacks && window.covlap.stacks.measure(stacks, names);
    const found = all?.frames >= matches.length ? all : { frames: matches.length, percent: (coveredPercent(matches) * frames[0].percent) / 100 };
    const hidden = found.frames - matches.length;
    flame.querySelector(".flame-found").textContent = query
      ? `${stacks?.complete === false ? "at least " : ""}${found.frames} ${found.frames === 1 ? "frame" : "frames"}, ` +
        `${found.percent.toFixed(2)}%${hidden > 0 ? ` (${hidden} too narrow to draw)` : ""}`
      : "";
  }

  function add(parent, tag, properties) {
    return Object.assign(parent.appendChild(document.createElement(tag)), properties);
  }

  // The panel keeps its size, so that the frames stay under the pointer.
  async function showZoomed(flame, frame, missing) {
    const panel = flame.querySelector(".flame-zoomed");
    if (!panel) return;
    const path = (panel.dataset.path = String(frame.path));
    const stacks = frame.parent ? await stacksOf(flame) : null;
    if (path !== panel.dataset.path) return;
    panel.hidden = false;
    panel.replaceChildren();
    const heading = add(panel, "p");
    add(heading, "b", { textContent: frame.title, title: frame.title });
    if (missing) add(panel, "p", { textContent: `This graph has no frame for ${missing}, which the link names.`, className: "flame-missing" });
    if (!frame.parent) {
      add(panel, "p", { textContent: "Zoom to a frame to see its callers and callees here.", className: "muted" });
      return;
    }
    const links = add(panel, "p");
    const source = frame.element.querySelector("a")?.getAttribute("href");
    const { calls } = frame.element.dataset;
    if (source) add(links, "a", { textContent: "Source", href: source });
    if (calls) add(links, "a", { textContent: "All callers and callees", href: window.covlap.link(calls) });
    const drawn = [[frame.parent].filter(({ parent }) => parent), [...frame.children].sort((a, b) => b.width - a.width)];
    const sides = stacks ? window.covlap.stacks.neighbours(stacks, frame.name) : drawn.map((side, i) => side.map(({ name, percent }) => [name, i ? percent : frame.percent]));
    sides.forEach((list, side) => {
      const shown = list.slice(0, MAX_NEIGHBOURS).map(([name, percent]) => `${name} ${percent.toFixed(1)}%`);
      const text = `${side ? "Calls" : "Called by"}: ${shown.join(", ")}`;
      if (list.length > 0) add(panel, "p", { textContent: text, title: text });
    });
  }

  function neighbour(frame, key) {
    const isShown = ({ element }) => !element.classList.contains("flame-hidden");
    const row = frame.row.filter(isShown);
    return {
      ArrowUp: frame.parent,
      ArrowDown: frame.children.find(isShown),
      ArrowLeft: row[row.indexOf(frame) - 1],
      ArrowRight: row[row.indexOf(frame) + 1],
    }[key];
  }

  // The fragment picks the page in a single file, so the state is in the query.
  function remember(values, isStep) {
    const url = new URL(location.href);
    for (const [key, value] of Object.entries(values)) {
      if (value) url.searchParams.set(key, value);
      else url.searchParams.delete(key);
    }
    if (url.href !== location.href) history[isStep ? "pushState" : "replaceState"](history.state, "", url);
  }

  function setUpFlame(flame, index) {
    const graph = flame.querySelector(".flame-graph");
    const reset = flame.querySelector(".flame-reset");
    const box = flame.querySelector(".flame-search");
    const frames = readFrames(graph);
    const byElement = new Map(frames.map((frame) => [frame.element, frame]));
    const frameAt = (event) => byElement.get(event.target.closest(".flame-frame"));
    const [zoomKey, pathKey, searchKey] = ["zoom", "path", "search"].map((key) => key + (index || ""));
    let zoomed = null;
    let tabStop = frames[0];
    const makeTabStop = (frame) => {
      tabStop.element.removeAttribute("tabindex");
      tabStop = frame;
      frame.element.setAttribute("tabindex", "0");
    };
    const show = (frame, missing) => {
      zoomed = frame;
      reset.disabled = frame === frames[0];
      zoom(graph, frames, frame);
      makeTabStop(frame);
      showZoomed(flame, frame, missing);
    };
    const zoomTo = (frame) => {
      show(frame);
      remember({ [zoomKey]: frame.parent && frame.name, [pathKey]: frame.parent && frame.path.toString(36) }, true);
    };
    const restore = () => {
      const query = new URLSearchParams(location.search);
      const name = query.get(zoomKey);
      const frame = name && findFrame(frames, name, query.get(pathKey));
      show(frame || frames[0], frame ? null : name);
      if (frame) flame.closest("details")?.setAttribute("open", "");
      search(flame, frames, (box.value = query.get(searchKey) ?? ""));
    };
    const describe = (event) => {
      const frame = frameAt(event);
      if (frame) flame.querySelector(".flame-status").textContent = frame.title;
    };

    graph.addEventListener("click", (event) => {
      const frame = frameAt(event);
      if (!frame || frame === zoomed || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      event.stopPropagation();
      zoomTo(frame);
    });
    graph.addEventListener("keydown", (event) => {
      const frame = frameAt(event);
      if (!frame || !/^(Arrow|Enter)/.test(event.key)) return;
      event.preventDefault();
      const source = frame.element.querySelector("a")?.getAttribute("href");
      if (event.key === "Enter" && frame === zoomed && source) location.href = source;
      else if (event.key === "Enter") zoomTo(frame);
      makeTabStop(neighbour(frame, event.key) ?? frame);
      tabStop.element.focus();
    });
    graph.addEventListener("mouseover", describe);
    flame.addEventListener("focusin", describe);
    reset.addEventListener("click", () => zoomTo(frames[0]));
    document.addEventListener("keydown", ({ key }) => key === "Escape" && flame.offsetParent && zoomTo(frames[0]));
    box.addEventListener("input", () => {
      search(flame, frames, box.value);
      remember({ [searchKey]: box.value }, false);
    });
    window.addEventListener("popstate", restore);
    graph.querySelectorAll("a").forEach((link) => link.setAttribute("tabindex", "-1"));
    flame.classList.add("flame-zooms");
    restore();
  }

  function setUpTree(tree) {
    for (const [button, open] of [[".call-tree-open", true], [".call-tree-close", false]]) {
      tree.querySelector(button).addEventListener("click", () => {
        tree.querySelectorAll("details").forEach((branch) => (branch.open = open));
      });
    }
  }

  // The scripts that it uses may come later.
  queueMicrotask(() => document.querySelectorAll(".flame").forEach(setUpFlame));
  document.querySelectorAll(".call-tree").forEach(setUpTree);
})();
