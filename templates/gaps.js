/* Filters the causes of every Gaps page at once. */
(() => {
  "use strict";

  const STEP = 200;
  const MAX_BEHIND = 5;
  const FIELDS = ["file", "function", "kind", "text"];
  let loading = null;

  const fileOf = (place) => place.replace(/:[\d–-]+$/, "");

  /* emit/pages/gaps/rows.c describes the text. */
  function parse(text) {
    const causes = [];
    for (const row of text.split("\n")) {
      const [url, ...rest] = row.split("\t");
      if (url) {
        const [kind, file, name, extent, condition, verdict, guard] = rest;
        const rank = causes.length + 1;
        const id = url.split("#g")[1];
        causes.push({ rank, id, url, kind, extent, condition, verdict, guard, places: [{ file, name, url: "" }] });
      } else if (rest.length > 0) {
        const { places } = causes.at(-1);
        const [file, name, source = "#L" + parseInt(file.split(":").at(-1), 10)] = rest;
        places.push({
          file: file.startsWith(":") ? fileOf(places[0].file) + file : file,
          name,
          url: source.startsWith("#") ? places.at(-1).url.split("#")[0] + source : source,
        });
      }
    }
    return causes;
  }

  /* Each gives a test of one text. Exactly, a path or a name must be all there or lack only its
     folders or scopes, and other text must be whole words. */
  const hasWords = (query) => (text) => query.split(/\s+/).every((word) => text.includes(word));
  const endsIn = (query, separator) => (text) => text === query || text.endsWith(separator + query);
  const hasPhrase = (query) => (text) =>
    text.split(query).some((before, i, parts) => i + 1 < parts.length && !/\w\w/.test(before.slice(-1) + query[0]) && !/\w\w/.test(query.at(-1) + parts[i + 1].charAt(0)));

  function matcher(fields) {
    const { plain, withoutParameters } = window.covlap.names;
    const read = (field, fuzzy, exactly) => {
      const [, quoted] = /^"(.+)"$/.exec(fields[field].trim()) ?? [];
      const query = (quoted ?? fields[field].trim()).toLowerCase();
      return query === "" ? () => true : quoted || fields.exact ? exactly(query) : fuzzy(query);
    };
    const either = (test, other) => (text) => test(text) || test(other(text));
    const byWordsOfName = (query) => (name) => hasWords(plain(query))(query.includes("(") ? name : withoutParameters(name));
    const byFile = read("file", hasWords, (query) => either(endsIn(query, "/"), fileOf));
    const byName = read("function", byWordsOfName, (query) => either(endsIn(plain(query), "::"), withoutParameters));
    const byText = read("text", hasWords, hasPhrase);
    /* The places of a cause that fit every field: its head, and the functions behind it. */
    return (cause) => {
      if (fields.kind && fields.kind !== cause.kind) return [];
      const said = `${cause.condition}${cause.verdict}\n${cause.guard}`;
      return cause.places.filter((place) => {
        place.key ??= plain(place.name);
        const text = `${said}\n${place.file}\n${place.name}\n${place.key}`.toLowerCase();
        return byFile(place.file.toLowerCase()) && byName(place.key) && (fields.text.trim() === cause.id || byText(text));
      });
    };
  }

  function add(parent, tag, text, className = "") {
    return Object.assign(parent.appendChild(document.createElement(tag)), { textContent: text, className });
  }

  function addLink(parent, text, url) {
    const link = add(parent, url ? "a" : "span", text);
    if (url) link.href = /^\w+:\/\/|^\//.test(url) ? url : window.covlap.link(url);
  }

  function addMatch(list, cause, places) {
    const [head] = cause.places;
    const item = add(list, "li", "");
    item.value = cause.rank;
    addLink(item, head.file, cause.url);
    add(item, "code", ` ${head.name} `);
    add(item, "small", cause.extent);
    const why = add(item, "div", "", "muted");
    if (cause.condition) add(why, "code", cause.condition, "condition");
    why.append(cause.verdict);
    if (places[0] === head) return;
    const behind = add(item, "div", "Behind it: ", "muted");
    const more = places.length > MAX_BEHIND + 1 ? add(item, "details", "", "muted") : behind;
    if (more !== behind) add(more, "summary", `and ${places.length - MAX_BEHIND} more`);
    places.forEach(({ name, file, url }, i) => {
      const parent = i < MAX_BEHIND ? behind : more;
      addLink(parent, name || file, url);
      parent.append(name ? ` (${file})` : "", i + 1 < places.length ? ", " : "");
    });
  }

  const fieldsOf = ({ elements }) => ({ ...Object.fromEntries(FIELDS.map((name) => [name, elements[name].value])), exact: elements.exact?.checked });
  const pageOf = (form) => form.closest(".page")?.id ?? "";

  async function filter(form, shown = STEP) {
    const matches = form.nextElementSibling;
    const isEmpty = () => FIELDS.every((name) => form.elements[name].value.trim() === "");
    const causes = isEmpty() ? [] : await (loading ??= window.covlap.data("causes").then(parse));
    matches.hidden = isEmpty();
    matches.nextElementSibling.hidden = !matches.hidden;
    if (matches.hidden) return;
    const fitting = matcher(fieldsOf(form));
    const found = causes.map((cause) => [cause, fitting(cause)]).filter(([, places]) => places.length > 0);
    matches.replaceChildren();
    add(matches, "p", found.length ? `${found.length} of ${causes.length} causes match.` : "Nothing matches.");
    const list = add(matches, "ol", "");
    for (const [cause, places] of found.slice(0, shown)) addMatch(list, cause, places);
    const left = found.length - shown;
    if (left <= 0) return;
    const buttons = add(matches, "p", `The first ${shown} are shown. `, "more-matches");
    for (const count of left > STEP ? [STEP, left] : [left]) {
      add(buttons, "button", count < left ? `Show ${count} more` : `Show all ${found.length}`).addEventListener("click", async () => {
        await change(form, shown + count);
        matches.querySelectorAll("li > a")[shown]?.focus({ preventScroll: true });
      });
    }
  }

  function change(form, shown) {
    window.covlap.remember({ causes: { page: pageOf(form), fields: fieldsOf(form), shown } });
    return filter(form, shown);
  }

  /* The filter belongs to the history entry: Back brings it back, and a link to a card on this very
     page makes an entry without it. */
  async function restore() {
    const saved = history.state?.causes;
    document.querySelector(".gap:target > details:only-child")?.setAttribute("open", "");
    for (const form of document.querySelectorAll(".cause-filter")) {
      const fields = saved?.page === pageOf(form) ? saved.fields : null;
      const wasFiltering = !form.nextElementSibling.hidden;
      for (const name of FIELDS) form.elements[name].value = fields?.[name] ?? "";
      if (form.elements.exact) form.elements.exact.checked = fields?.exact;
      const done = filter(form, saved?.shown);
      if (fields) done.then(window.covlap.restoreScroll);
      else if (wasFiltering && !history.state?.scroll) form.parentElement.querySelector(":target")?.scrollIntoView();
    }
  }

  document.addEventListener("input", ({ target }) => {
    if (target.form?.matches(".cause-filter")) change(target.form, STEP);
  });

  document.addEventListener("submit", (event) => {
    if (event.target.matches(".cause-filter")) event.preventDefault();
  });

  /* A link to the card that the address already names makes no new entry by itself. */
  document.addEventListener("click", ({ target, ctrlKey, metaKey, shiftKey }) => {
    if (ctrlKey || metaKey || shiftKey || target.closest(".cause-matches a")?.href !== location.href) return;
    history.pushState(null, "");
    restore();
  });

  for (const type of ["pageshow", "hashchange", "popstate"]) window.addEventListener(type, restore);
})();
