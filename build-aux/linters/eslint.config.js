const { configs } = require("@eslint/js");
const globals = require("globals");

module.exports = [
  configs.recommended,
  { languageOptions: { ecmaVersion: 2022, sourceType: "script", globals: globals.browser } },
];
