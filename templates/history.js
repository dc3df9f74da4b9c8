/* What Back has to bring back is kept in the history entry. */
(() => {
  "use strict";

  const remember = (change) => history.replaceState({ ...history.state, ...change }, "");

  /* Read on arrival: while a list's data loads, the page is short, and its scrolling is remembered too. */
  let leftAt = history.state?.scroll;
  window.addEventListener("popstate", () => (leftAt = history.state?.scroll), true);
  window.addEventListener("pageshow", ({ persisted }) => persisted && (leftAt = history.state?.scroll), true);

  function restoreScroll() {
    if (leftAt) window.scrollTo(...leftAt);
  }

  /* A browser would restore the position before a script has rebuilt a list, and in a single file
     before the page is shown again. */
  let timer = 0;
  const rememberScroll = () => remember({ scroll: [window.scrollX, window.scrollY] });
  document.addEventListener("click", ({ target }) => target.closest("a[href]") && rememberScroll(), true);
  window.addEventListener("scroll", () => {
    clearTimeout(timer);
    timer = setTimeout(rememberScroll, 400);
  });
  if (document.body.classList.contains("single-file")) {
    window.addEventListener("hashchange", () => {
      restoreScroll();
      requestAnimationFrame(restoreScroll);
    });
  }

  window.covlap = { ...window.covlap, remember, restoreScroll };
})();
