import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": "error", "no-var": "error" } },
  {
    files: ["report/page/**/*.js"],
    languageOptions: { globals: globals.browser },
    // User-supplied text must never be parsed as HTML.
    rules: {
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
  { files: ["tests/report/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
