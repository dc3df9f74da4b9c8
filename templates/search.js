/* Finds files and functions. The index is loaded when the search box is first used. */
(() => {
  "use strict";

  const MAX_RESULTS = 50;
  const bundled = document.querySelector("template.search-index");
  const root = document.querySelector(".page")?.dataset.root ?? "";
  let loading = null;

  /* As in emit/site/search_index.c. */
  function checksum(text) {
    const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    const mix = (sum, word) => {
      const product = BigInt.asUintN(64, (sum ^ word) * 0x9e3779b97f4a7c15n);
      return product ^ (product >> 32n);
    };
    const bytes = new TextEncoder().encode(text);
    const words = new DataView(Uint8Array.from([...bytes, ...new Uint8Array(16)]).buffer);
    let [even, odd] = [BigInt(bytes.length), 0n];
    for (let at = 0; at < bytes.length; at += 16) [even, odd] = [mix(even, words.getBigUint64(at, true)), mix(odd, words.getBigUint64(at + 8, true))];
    const sum = mix(mix(even, 0n), odd);
    return [0n, 6n, 12n, 18n, 24n].map((shift) => letters[(sum >> shift) & 63n]).join("");
  }

  /* The index has only a checksum of each symbol, and of each instance's name. */
  function holding(entries, texts) {
    const sums = texts.map(checksum);
    return entries.filter(({ symbols }) => sums.some((sum) => symbols.includes(sum) && symbols.match(/.{5}/g).includes(sum)));
  }

  /* A program may have a clone of the function that was measured, or another variant of a
     constructor or destructor. */
  function findMangled(entries, text) {
    const symbol = /(?:^|[\s:;_<`'"(])(_[ZR][\w.$]+)/.exec(text)?.[1]
      .replace(/(\.(cold|isra|constprop|part|lto_priv|llvm|__uniq|localalias)(\.\d+)?)+$/, "");
    if (!symbol) return [];
    const variants = [...symbol.matchAll(/[CD][0-5]/g)].flatMap(({ index }) =>
      ["1", "2"].map((digit) => symbol.slice(0, index + 1) + digit + symbol.slice(index + 2)),
    );
    const exact = holding(entries, [symbol]);
    return exact.length > 0 ? exact : holding(entries, variants);
  }

  /* emit/site/search_index.h describes the text. Files come first, and then functions. */
  function parseIndex(text) {
    const { plain, withoutParameters } = window.covlap.names;
    const entries = [];
    const add = (entry) => entries.push({ ...entry, key: withoutParameters(plain(entry.name)) });
    let file = null;
    for (const row of text.split("\n")) {
      const [url, second, third, symbols = ""] = row.split("\t");
      if (url && !third) {
        file = { url, name: second, place: "", order: 0, key: second.toLowerCase(), symbols };
        entries.push(file);
      } else if (url) {
        add({ url, name: second, place: third, order: 2, symbols });
      } else if (third) {
        const [line, scopes = 0] = second.split(" ");
        const name = [...entries.at(-1).name.split("::", scopes), third].join("::");
        add({ url: file.url + (line === "0" ? "" : `#L${line}`), name, place: `${file.name}:${line}`, order: 1, symbols });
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

  /* Lower is better: the whole name, its last parts, a whole word, the start of one. */
  function closeness(key, wanted) {
    const at = key.lastIndexOf(wanted);
    if (at < 0) return 5;
    const starts = !/[\w~]/.test(key.charAt(at - 1));
    const rest = key.slice(at + wanted.length);
    return starts && rest === "" ? (at === 0 ? 0 : 1) : !starts ? 4 : /^\w/.test(rest) ? 3 : 2;
  }

  /* Among namesakes, what is left of the query decides: its parameters, or its file. */
  function sharedTokens(entry, tokens) {
    const own = new Set(window.covlap.names.plain(`${entry.name} ${entry.place}`).match(/\w+|[&*]+/g));
    return tokens.filter((token) => own.has(token)).length;
  }

  function findByName(entries, text) {
    const { plain, withoutParameters } = window.covlap.names;
    const wanted = withoutParameters(plain(text.replace(/( \([^()]*\)| #[\da-f]{5}| \[clone .*\])+$/, "")));
    const words = wanted.split(/\s+/).filter(Boolean);
    const fitting = (all) =>
      entries.filter(({ key, place }) => all.some((word) => key.includes(word)) && all.every((word) => key.includes(word) || place.toLowerCase().includes(word)));
    const exact = new Set([...entries.filter(({ name }) => name === text), ...holding(entries, [text])]);
    let found = [...new Set([...exact, ...fitting(words)])];
    /* A return type, or a type that the source spells in another way, need not match. */
    if (found.length === 0 && text.includes("(") && words.length > 1) found = fitting([words.find((word) => word.endsWith("operator")) ?? words.at(-1)]);
    const tokens = plain(text).match(/\w+|[&*]+/g) ?? [];
    const ranked = found.map((entry) => {
      const close = closeness(entry.key, wanted);
      const shared = close <= 1 || found.length <= MAX_RESULTS ? sharedTokens(entry, tokens) : 0;
      return { entry, rank: [!exact.has(entry), close, -shared, entry.order, entry.key.length, entry.name.length] };
    });
    ranked.sort((a, b) => a.rank.reduce((order, part, i) => order || part - b.rank[i], 0));
    return ranked.map(({ entry }) => entry);
  }

  /* "queue.c:30", as the Gaps page and compilers write a place. */
  function findPlace(entries, text) {
    const [, name, line] = /^(.*[^:]):(\d+)(?:[-–:]\d+)?:?$/.exec(text) ?? [];
    const files = name ? findByName(entries.filter(({ order }) => order === 0), name) : [];
    return files.map((file) => ({ ...file, url: `${file.url}#L${line}`, name: `${file.name}:${line}` }));
  }

  function resultItem({ url, name, place }) {
    const item = document.createElement("li");
    const link = item.appendChild(document.createElement("a"));
    const [page, rows] = url.split("?");
    const target = new URL(window.covlap.link(page), location.href);
    if (rows) target.searchParams.set("rows", name);
    link.href = target;
    link.textContent = link.title = name;
    if (place) link.appendChild(document.createElement("small")).textContent = place.replace(/:0$/, "");
    return item;
  }

  async function search(input) {
    loading = loading ?? loadIndex();
    const entries = await loading;
    const text = input.value.trim();
    const list = input.nextElementSibling;
    list.hidden = text === "";
    if (list.hidden) return;
    let found = [];
    for (const find of [findMangled, findPlace, findByName]) found = found.length > 0 ? found : find(entries, text);
    list.replaceChildren(...found.slice(0, MAX_RESULTS).map(resultItem));
    list.firstElementChild?.classList.add("chosen");
    if (found.length === 0 || found.length > MAX_RESULTS) {
      list.appendChild(document.createElement("li")).textContent =
        found.length === 0 ? "Nothing matches." : `${found.length - MAX_RESULTS} more match. Add a class or a file to narrow them.`;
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
