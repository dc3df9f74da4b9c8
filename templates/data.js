/* What other scripts need to work both in a folder of pages and in a single file. */
(() => {
  "use strict";

  const singleFile = document.body.classList.contains("single-file");
  const root = document.querySelector(".page")?.dataset.root ?? "";

  /* Pages opened from a disk may load a script, but no other kind of file. */
  function data(name) {
    return new Promise((resolve) => {
      if (singleFile) {
        resolve(document.querySelector(`template[data-name="${name}"]`)?.content.textContent ?? "");
        return;
      }
      const script = document.createElement("script");
      script.src = `${root}${name}.js`;
      script.onload = script.onerror = () => resolve(window[`covlapData_${name}`] ?? "");
      document.head.append(script);
    });
  }

  /* `url` starts at the top folder. */
  function link(url) {
    return singleFile ? `#${url.replace(/\.html(#|$)/, (_, mark) => (mark ? ":" : ""))}` : root + url;
  }

  /* The line that a link names may be gone, while its file is still there. */
  function followAddress() {
    const id = decodeURIComponent(location.hash.slice(1));
    const page = document.getElementById(id.split(":")[0]) ?? document.querySelector(".page");
    if (id && !document.getElementById(id)) setTimeout(() => location.replace(`#${page.id}`));
    const [heading, site] = ["h1", ".brand"].map((selector) => page.querySelector(selector)?.textContent);
    document.title = [...new Set([heading, site])].filter(Boolean).join(" · ") || document.title;
  }

  if (singleFile) {
    for (const type of ["pageshow", "hashchange"]) window.addEventListener(type, followAddress);
  }

  window.covlap = { ...window.covlap, data, link };
})();
