// Zoom and search for flame graphs, and the buttons of the call tree.
(() => {
  "use strict";

  const NARROW_PIXELS = 18;

  function readFrames(graph) {
    return [...graph.querySelectorAll(".flame-frame")].map((element) => ({
      element,
      x: parseFloat(element.getAttribute("x")),
      y: parseFloat(element.getAttribute("y")),
      width: parseFloat(element.getAttribute("width")),
      name: element.querySelector("title").textContent.replace(/: [\d.]+%(;.*)?$/s, ""),
    }));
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
  function findMatches(frames, query) {
    const named = frames.slice(1);
    const literal = named.filter((frame) => frame.name.toLowerCase().includes(query.toLowerCase()));
    try {
      const pattern = new RegExp(query, "i");
      return literal.length > 0 ? literal : named.filter((frame) => pattern.test(frame.name));
    } catch {
      return literal;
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

  function search(flame, frames, query) {
    const matches = new Set(query ? findMatches(frames, query) : []);
    flame.classList.toggle("flame-searching", query !== "");
    frames.forEach((frame) => frame.element.classList.toggle("flame-match", matches.has(frame)));
    flame.querySelector(".flame-found").textContent = query
      ? `${matches.size} ${matches.size === 1 ? "frame" : "frames"}, ${coveredPercent(matches).toFixed(2)}%`
      : "";
  }

  function setUpFlame(flame) {
    const graph = flame.querySelector(".flame-graph");
    const reset = flame.querySelector(".flame-reset");
    const frames = readFrames(graph);
    const byElement = new Map(frames.map((frame) => [frame.element, frame]));
    const frameAt = (event) => byElement.get(event.target.closest(".flame-frame"));
    let zoomed = null;
    const zoomTo = (frame) => {
      zoomed = frame;
      reset.disabled = frame === frames[0];
      zoom(graph, frames, frame);
    };
    const describe = (event) => {
      const title = frameAt(event)?.element.querySelector("title");
      if (title) flame.querySelector(".flame-status").textContent = title.textContent;
    };

    graph.addEventListener("click", (event) => {
      const frame = frameAt(event);
      if (!frame || frame === zoomed || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      event.stopPropagation();
      zoomTo(frame);
    });
    graph.addEventListener("mouseover", describe);
    graph.addEventListener("focusin", describe);
    reset.addEventListener("click", () => zoomTo(frames[0]));
    document.addEventListener("keydown", (event) => event.key === "Escape" && zoomTo(frames[0]));
    flame.querySelector(".flame-search").addEventListener("input", (event) => {
      search(flame, frames, event.target.value);
    });
    flame.classList.add("flame-zooms");
    zoomTo(frames[0]);
  }

  function setUpTree(tree) {
    for (const [button, open] of [[".call-tree-open", true], [".call-tree-close", false]]) {
      tree.querySelector(button).addEventListener("click", () => {
        tree.querySelectorAll("details").forEach((branch) => (branch.open = open));
      });
    }
  }

  document.querySelectorAll(".flame").forEach(setUpFlame);
  document.querySelectorAll(".call-tree").forEach(setUpTree);
})();
