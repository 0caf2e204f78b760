import js from "@eslint/js";
import globals from "globals";

const message = "Users' text must stay text: build elements with h().";

export default [
  { ignores: ["vendor/bundle.js"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property, message })),
      ],
    },
  },
  { files: ["tests/*", "vendor/*"], languageOptions: { globals: globals.node } },
];
