/* Sorting and filtering of tables. Every page is complete without it. */
(() => {
  "use strict";

  document.documentElement.classList.add("scripted");

  const collator = new Intl.Collator("en", { numeric: true });

  /* A number, text, or null for a cell with no value. */
  function sortKey(cell, numeric) {
    const text = cell ? cell.textContent.trim() : "";
    if (!numeric) return text;
    const number = parseFloat(text.replace(/,/g, "").replace("−", "-"));
    return Number.isNaN(number) ? null : number;
  }

  function sortBy(heading) {
    const body = heading.closest("table").tBodies[0];
    const numeric = heading.classList.contains("n");
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    const entries = Array.from(body.rows, (row) => ({
      row,
      key: sortKey(row.cells[heading.cellIndex], numeric),
    }));
    entries.sort((a, b) => {
      if (a.key === null || b.key === null) return (a.key === null) - (b.key === null);
      return sign * (numeric ? a.key - b.key : collator.compare(a.key, b.key));
    });
    for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    body.replaceChildren();
    for (const { row } of entries) body.append(row);
  }

  function filterRows(input) {
    const words = input.value.toLowerCase().split(/\s+/);
    for (const row of input.closest(".tabular").querySelector("tbody").rows) {
      const text = row.textContent.toLowerCase();
      row.hidden = !words.every((word) => text.includes(word));
    }
  }

  const HEADINGS = "table.sortable > thead th";

  for (const heading of document.querySelectorAll(HEADINGS)) heading.tabIndex = 0;

  document.addEventListener("click", (event) => {
    const heading = event.target.closest(HEADINGS);
    if (heading) sortBy(heading);
  });

  document.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.target.matches(HEADINGS)) sortBy(event.target);
  });

  document.addEventListener("input", (event) => {
    if (event.target.matches(".tabular > .filter")) filterRows(event.target);
  });
})();
