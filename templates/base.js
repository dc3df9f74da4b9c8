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

  /* The history entry keeps each table's order and filter, so that Back restores them. */
  function remember(element, change) {
    const index = Array.from(document.querySelectorAll(".tabular")).indexOf(element.closest(".tabular"));
    const tables = history.state?.tables ?? {};
    window.covlap.remember({ tables: { ...tables, [index]: { ...tables[index], ...change } } });
  }

  function turnOrder(heading) {
    const order = heading.getAttribute("aria-sort");
    const worstIsHigh = /^(Uncovered|Risk|Complexity)$/.test(heading.textContent.trim());
    const sign = order === "ascending" || (!order && worstIsHigh) ? -1 : 1;
    sortBy(heading, sign);
    remember(heading, { column: heading.cellIndex, sign });
  }

  function sortBy(heading, sign) {
    const body = heading.closest("table").tBodies[0];
    const numeric = heading.classList.contains("n");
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

  const texts = new WeakMap();

  /* As printed, and without template arguments. Each cell and instance is a line. */
  function textsOf(element) {
    if (!texts.has(element)) {
      const parts = element.querySelectorAll("td:not(:has(details)), summary, li");
      const text = Array.from(parts.length > 0 ? parts : [element], (part) => part.textContent).join("\n");
      texts.set(element, [text.toLowerCase(), window.covlap.names.plain(text)]);
    }
    return texts.get(element);
  }

  function filterRows(input) {
    const tabular = input.closest(".tabular");
    const rows = Array.from(tabular.querySelector("tbody").rows);
    const queries = [input.value.toLowerCase(), window.covlap.names.plain(input.value)].map((text) => text.split(/\s+/));
    const holds = (element, form) => queries[form].every((word) => textsOf(element)[form].includes(word));
    /* Whoever types the arguments of an instance wants that one. */
    const literal = input.value.includes("<") && rows.some((row) => holds(row, 0));
    const matches = (element) => holds(element, 0) || (!literal && holds(element, 1));
    for (const row of rows) {
      row.hidden = !matches(row);
      const fold = row.querySelector("details");
      if (fold) fold.open = !row.hidden && !matches(fold.querySelector("summary"));
    }
    tabular.querySelector(".nothing")?.remove();
    if (rows.some((row) => !row.hidden)) return;
    const note = Object.assign(document.createElement("p"), { className: "nothing note", textContent: "Nothing matches." });
    note.setAttribute("role", "status");
    tabular.querySelector(".scroll").after(note);
  }

  /* A search result names its row in the address. */
  function showNamedRows() {
    const wanted = new URLSearchParams(location.search).get("rows");
    const holds = (input) => input.offsetParent && input.closest(".tabular").textContent.includes(wanted);
    const input = wanted && !history.state?.tables && Array.from(document.querySelectorAll(".tabular > .filter")).find(holds);
    if (!input) return;
    filterRows(Object.assign(input, { value: wanted }));
    input.scrollIntoView();
  }

  window.addEventListener("load", showNamedRows);

  function restore() {
    for (const [index, { column, sign, filter }] of Object.entries(history.state?.tables ?? {})) {
      const tabular = document.querySelectorAll(".tabular")[index];
      const heading = tabular?.querySelectorAll("thead th")[column];
      const input = tabular?.querySelector(".filter");
      if (heading) sortBy(heading, sign);
      if (input && filter) filterRows(Object.assign(input, { value: filter }));
    }
  }

  /* The scripts that it uses may come later. */
  queueMicrotask(restore);

  const HEADINGS = "table.sortable > thead th";

  for (const heading of document.querySelectorAll(HEADINGS)) heading.tabIndex = 0;

  document.addEventListener("click", (event) => {
    const heading = event.target.closest(HEADINGS);
    if (heading) turnOrder(heading);
  });

  document.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.target.matches(HEADINGS)) turnOrder(event.target);
  });

  document.addEventListener("input", (event) => {
    if (!event.target.matches(".tabular > .filter")) return;
    filterRows(event.target);
    remember(event.target, { filter: event.target.value });
  });
})();
