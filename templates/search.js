/* Finds files and functions. The index is loaded when the search box is first used. */
(() => {
  "use strict";

  const MOST_RESULTS = 50;
  const bundled = document.querySelector("template.search-index");
  const root = document.querySelector(".page")?.dataset.root ?? "";
  let loading = null;

  /* Names are compared without their template arguments, which the index leaves out. */
  function plain(name) {
    let text = name.toLowerCase();
    for (let before; text !== before; ) [before, text] = [text, text.replace(/(?<=\w(::)?)(?<!operator)<[^<>]*>/g, "")];
    return text.replace(/(?<=\w)(?<!operator)<[^<>]*$/, "");
  }

  /* The identifiers in a mangled name, each after its length, in order. */
  function identifiers(symbol) {
    const found = [];
    for (let rest = symbol, match; (match = /[1-9]\d*/.exec(rest)); ) {
      const start = match.index + match[0].length;
      const isNumber = /^[1-9]\d*[E_](?![a-z_])/.test(rest.slice(match.index)) && /[LST][a-z]?$/.test(rest.slice(0, match.index));
      const size = isNumber ? 0 : Number(match[0]);
      found.push(rest.slice(start, start + size).toLowerCase());
      rest = rest.slice(start + size);
    }
    return found;
  }

  /* The functions whose names explain most of a mangled one. */
  function findMangled(entries, symbol) {
    const parts = identifiers(symbol).filter(Boolean);
    const scored = entries.map((entry) => {
      const words = entry.key.replace(/\(anonymous namespace\)|\[abi:\w+\]/g, "").split("(")[0].split(" ").at(-1).match(/\w+/g) ?? [];
      const own = words.filter((word) => word !== "std" && word !== "operator");
      return { entry, score: own.every((word) => parts.includes(word)) ? own.length : 0 };
    });
    const best = scored.reduce((most, { score }) => Math.max(most, score), 1);
    return scored.filter(({ score }) => score === best).map(({ entry }) => entry);
  }

  /* A file's line is "URL<tab>name", and each of its functions' is "<tab>line<tab>name". */
  function parseIndex(text) {
    const entries = [];
    let file = null;
    for (const row of text.split("\n")) {
      const [url, second, name] = row.split("\t");
      if (url) {
        file = { url, name: second };
        entries.push({ file, name: second, line: null, key: plain(second) });
      } else if (name) {
        entries.push({ file, name, line: Number(second), key: plain(name) });
      }
    }
    return entries;
  }

  function loadIndex() {
    return new Promise((resolve) => {
      if (bundled) {
        resolve(bundled.content.textContent);
        return;
      }
      const script = document.createElement("script");
      script.src = `${root}search.js`;
      script.onload = script.onerror = () => resolve(window.covlapSearchIndex ?? "");
      document.head.append(script);
    }).then(parseIndex);
  }

  function linkTo({ file, line }) {
    return window.covlap.link(line ? `${file.url}#L${line}` : file.url);
  }

  /* Lower is better: a whole word, then the start of one; files before functions; short names. */
  function rank({ key, line }, word) {
    const at = key.indexOf(word);
    const starts = !/[a-z0-9_]/.test(key.charAt(at - 1));
    const whole = starts && !/[a-z0-9_]/.test(key.charAt(at + word.length));
    return (whole ? 0 : starts ? 2000 : 4000) + (line === null ? 0 : 1000) + key.length;
  }

  function resultItem(entry) {
    const item = document.createElement("li");
    const link = item.appendChild(document.createElement("a"));
    link.href = linkTo(entry);
    link.textContent = entry.name;
    if (entry.line !== null) {
      const place = link.appendChild(document.createElement("small"));
      place.textContent = entry.file.name + (entry.line ? `:${entry.line}` : "");
    }
    return item;
  }

  async function search(input) {
    loading = loading ?? loadIndex();
    const entries = await loading;
    const words = plain(input.value).split(/\s+/).filter(Boolean);
    const list = input.nextElementSibling;
    list.hidden = words.length === 0;
    if (list.hidden) return;
    const literal = entries.filter(({ key }) => words.every((word) => key.includes(word)));
    const mangled = literal.length === 0 && /^_[ZR]/.test(input.value.trim());
    const found = (mangled ? findMangled(entries, input.value.trim()) : literal)
      .map((entry) => ({ entry, rank: rank(entry, words[0]) }))
      .sort((a, b) => a.rank - b.rank);
    list.replaceChildren(...found.slice(0, MOST_RESULTS).map(({ entry }) => resultItem(entry)));
    list.firstElementChild?.classList.add("chosen");
    if (found.length === 0 || found.length > MOST_RESULTS) {
      list.appendChild(document.createElement("li")).textContent =
        found.length === 0 ? "Nothing matches." : `${found.length - MOST_RESULTS} more match.`;
    }
  }

  function navigate(input, event) {
    const list = input.nextElementSibling;
    const chosen = list.querySelector(".chosen");
    if (event.key === "Escape") {
      list.hidden = true;
      input.blur();
    } else if (event.key === "Enter" && !list.hidden) {
      chosen?.querySelector("a").click();
    } else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      event.preventDefault();
      const next = event.key === "ArrowDown" ? chosen?.nextElementSibling : chosen?.previousElementSibling;
      if (!next?.querySelector("a")) return;
      chosen.classList.remove("chosen");
      next.classList.add("chosen");
      next.scrollIntoView({ block: "nearest" });
    }
  }

  for (const type of ["input", "focusin"]) {
    document.addEventListener(type, ({ target }) => {
      if (target.matches(".search input")) search(target);
    });
  }

  document.addEventListener("keydown", (event) => {
    if (event.target.matches(".search input")) {
      navigate(event.target, event);
    } else if (event.key === "/" && !event.target.matches("input")) {
      const input = Array.from(document.querySelectorAll(".search input")).find((box) => box.offsetParent);
      if (input) event.preventDefault();
      input?.focus();
    }
  });

  document.addEventListener("click", ({ target }) => {
    if (target.matches(".search input")) return;
    for (const list of document.querySelectorAll(".search ul:not([hidden])")) list.hidden = true;
  });
})();
