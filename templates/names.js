/* Compares function names as people type them with names as pages print them. */
(() => {
  "use strict";

  const NOISE = /\(anonymous namespace\)::|\[abi:\w+\]|__cxx11::|(?<=std::)__1::/g;
  const PIECES = /operator ?(?:<=>|<<=?|>>=?|[<>]=?|->\*?|\(\)|\[\])(?: ?(?=<))?|->|[<>\n]|\w+|[^<>\n\w-]+|-/g;

  /* In lower case and without template arguments, so that Box::put is Box<…>::put. The brackets of
     Rust's <T as Trait>::name follow no name, and stay. */
  function plain(name) {
    const text = name.toLowerCase().replace(NOISE, "");
    if (!text.includes("<")) return text;
    const kept = [];
    let depth = 0;
    for (const piece of text.match(PIECES)) {
      if (piece === "\n") depth = 0;
      if (piece === "<" && (depth > 0 || /(\w|::|^operator.+)$/.test(kept.at(-1) ?? ""))) {
        if (depth++ === 0 && kept.at(-1) === "::") kept.pop();
      } else if (depth > 0) {
        depth -= piece === ">";
      } else {
        kept.push(piece.startsWith("operator") ? piece.replace(/ /g, "") : piece);
      }
    }
    return kept.join("");
  }

  /* A plain name without its parameters and what follows them. */
  function withoutParameters(name) {
    const unwrapped = name.replace(/\{lambda\(.*?\)#/g, "{lambda#").replace(/\([^()]*\)( const)?::/g, "::");
    return unwrapped.replace(/(?<=\})::operator\(\)/, "").replace(/(?<=[^\s(])(?<!operator(?=\(\)))\(.*/, "").trim();
  }

  window.covlap = { ...window.covlap, names: { plain, withoutParameters } };
})();
