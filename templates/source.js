/* On source pages: n and p go from one uncovered run to the next, and a line's number links to it. */
(() => {
  "use strict";

  const shownPage = () =>
    Array.from(document.querySelectorAll(".page")).find((page) => page.offsetParent);

  /* A run ends at the next line that ran. In a file with none, the partly covered lines count. */
  function runStarts(source) {
    const starts = [];
    let inRun = false;
    for (const line of source.querySelectorAll("li.miss, li.hit, li.part")) {
      const missed = line.classList.contains("miss");
      if (missed && !inRun) starts.push(line);
      inRun = missed;
    }
    return starts.length > 0 ? starts : Array.from(source.querySelectorAll("li.part"));
  }

  /* The line that the address names if it is in view, or else the first one in view. */
  function presentLine(source) {
    const target = source.querySelector("li:target");
    const top = target?.getBoundingClientRect().top;
    if (target && top >= 0 && top < window.innerHeight) return target;
    const box = source.getBoundingClientRect();
    if (box.top > 0) return null;
    return document.elementFromPoint(box.right - 4, window.innerHeight / 6)?.closest("li");
  }

  function goTo(line) {
    const { scrollX, scrollY } = window;
    location.replace(`#${line.id}`);
    window.scrollTo(scrollX, scrollY);
  }

  function step(forwards) {
    const source = shownPage()?.querySelector(".source:not(.excerpt)");
    if (!source) return;
    const starts = runStarts(source);
    if (!forwards) starts.reverse();
    const from = presentLine(source);
    const side = forwards ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
    const next = starts.find((line) => from && from.compareDocumentPosition(line) & side) ?? starts[0];
    if (!next) return;
    goTo(next);
    next.scrollIntoView({ block: "center" });
  }

  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") {
      for (const open of document.querySelectorAll(".source details[open]")) open.open = false;
    }
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input")) return;
    if (event.key === "n" || event.key === "p") step(event.key === "n");
  });

  /* Firefox would indent each item of the list, and add lines and quotes. */
  document.addEventListener("copy", (event) => {
    const selection = getSelection();
    const ranges = Array.from({ length: selection.rangeCount }, (_, i) => selection.getRangeAt(i));
    const isInSource = ({ commonAncestorContainer: node }) => (node.closest ? node : node.parentElement)?.closest(".source");
    if (ranges.length === 0 || !ranges.every(isInSource)) return;
    const whole = document.createRange();
    whole.setStart(ranges[0].startContainer, ranges[0].startOffset);
    whole.setEnd(ranges.at(-1).endContainer, ranges.at(-1).endOffset);
    const copy = whole.cloneContents();
    if (!copy.querySelector("li")) return;
    copy.querySelectorAll("li > :not(b, i, q, u, mark)").forEach((extra) => extra.remove());
    const lines = Array.from(copy.querySelectorAll("li"), (line) => line.textContent.replace(/\n$/, ""));
    event.clipboardData.setData("text/plain", lines.join("\n"));
    event.preventDefault();
  });

  document.addEventListener("click", (event) => {
    const { target } = event;
    for (const open of document.querySelectorAll(".source details[open]")) {
      if (!open.contains(target)) open.open = false;
    }
    const button = target.closest(".steps button");
    if (button) step(button.classList.contains("next"));
    const onNumber = event.clientX < target.getBoundingClientRect().left;
    if (onNumber && target.matches(".source li[id]")) goTo(target);
    if (target.matches(".source li > a:empty")) {
      event.preventDefault();
      goTo(target.parentElement);
    }
  });
})();
