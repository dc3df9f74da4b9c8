/* Filters the causes of every Gaps page at once. */
(() => {
  "use strict";

  const MOST_SHOWN = 200;
  let loading = null;

  function parse(text) {
    const causes = [];
    for (const row of text.split("\n")) {
      const [url, ...rest] = row.split("\t");
      if (url) {
        const [kind, file, name, extent, condition, verdict, guard] = rest;
        const rank = causes.length + 1;
        causes.push({ rank, url, kind, extent, condition, verdict, guard, places: [{ file, name }] });
      } else if (rest.length > 0) {
        const { places } = causes.at(-1);
        places.push({ file: rest[0].replace(/^(?=:)/, () => places[0].file.replace(/:\d+$/, "")), name: rest[1] });
      }
    }
    return causes;
  }

  function holds(text, wanted) {
    const lower = text.toLowerCase();
    return wanted.every((word) => lower.includes(word));
  }

  /* The head, or else the first function behind it, that fits every field. */
  function match(cause, { file, name, text, kind }) {
    const said = `${cause.condition} ${cause.verdict} ${cause.guard} ${cause.url}`;
    if (kind && kind !== cause.kind) return undefined;
    return cause.places.find(
      (place) => holds(place.file, file) && holds(place.name, name) && holds(`${said} ${place.file} ${place.name}`, text),
    );
  }

  function add(parent, tag, text, className = "") {
    return Object.assign(parent.appendChild(document.createElement(tag)), { textContent: text, className });
  }

  function show(list, cause, place) {
    const [head] = cause.places;
    const item = add(list, "li", "");
    item.value = cause.rank;
    add(item, "a", head.file).href = window.covlap.link(cause.url);
    add(item, "code", ` ${head.name} `);
    add(item, "small", cause.extent);
    const why = add(item, "div", "", "muted");
    if (cause.condition) add(why, "code", cause.condition, "condition");
    why.append(cause.verdict);
    if (place !== head) add(item, "div", `Behind it: ${place.name} (${place.file})`, "muted");
  }

  async function filter(form) {
    const words = (field) => form.elements[field].value.toLowerCase().split(/\s+/).filter(Boolean);
    const matches = form.nextElementSibling;
    matches.hidden = Array.from(form.elements).every(({ value }) => value.trim() === "");
    matches.nextElementSibling.hidden = !matches.hidden;
    if (matches.hidden) return;
    loading = loading ?? window.covlap.data("causes").then(parse);
    const causes = await loading;
    const wanted = { file: words("file"), name: words("function"), text: words("text"), kind: form.elements.kind.value };
    const found = causes.map((cause) => [cause, match(cause, wanted)]).filter(([, place]) => place);
    const more = found.length > MOST_SHOWN ? ` The first ${MOST_SHOWN} are shown.` : "";
    matches.replaceChildren();
    add(matches, "p", found.length ? `${found.length} of ${causes.length} causes match.${more}` : "Nothing matches.");
    const list = add(matches, "ol", "");
    for (const [cause, place] of found.slice(0, MOST_SHOWN)) show(list, cause, place);
  }

  document.addEventListener("input", ({ target }) => {
    if (target.form?.matches(".cause-filter")) filter(target.form);
  });

  document.addEventListener("submit", (event) => {
    if (event.target.matches(".cause-filter")) event.preventDefault();
  });

  /* The card that a match leads to may be on this very page. */
  document.addEventListener("click", ({ target }) => {
    const matches = target.closest(".cause-matches a")?.closest(".cause-matches");
    if (!matches) return;
    matches.hidden = true;
    matches.nextElementSibling.hidden = false;
  });

  window.addEventListener("pageshow", () => document.querySelectorAll(".cause-filter").forEach(filter));
})();
