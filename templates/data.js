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

  window.covlap = { ...window.covlap, data, link };
})();
