// Talking to the binary, and telling the user what it said.

import { badge, button, fill, h } from "sortie/common/dom.js";

const token = new URLSearchParams(location.search).get("token");

export class Refusal extends Error {
  /** @param {string} why @param {number} status 0 if nothing answered. */
  constructor(why, status) {
    super(why);
    this.status = status;
  }
}

/**
 * With a body, it is a POST unless `method` says otherwise. A string or a file goes as it is, and anything else as JSON.
 * @param {string} path @param {{query?: Record<string, any>, body?: string | object, method?: string}} options
 */
export async function ask(path, { query, body, method = body ? "POST" : "GET" } = {}) {
  const isJson = typeof body === "object" && !(body instanceof Blob);
  const headers = {
    "content-type": isJson ? "application/json" : "application/xml",
    ...(token && { authorization: `Bearer ${token}` }),
  };
  const response = await fetch(`/api/${path}?${new URLSearchParams(query)}`, {
    method,
    headers,
    body: isJson ? JSON.stringify(body) : /** @type {BodyInit} */ (body),
  }).catch(() => {
    throw new Refusal("Sortie does not answer", 0);
  });
  const answer = await response.json().catch(() => ({ error: response.statusText }));
  if (!response.ok) throw new Refusal(answer.error, response.status);
  return answer;
}

/** Another of the binary's pages. @param {string} path */
export const pageAt = (path) => path + location.search;

/** Where the latest answer is shown. */
export const answers = h("div", { role: "status" });

/** Good news goes by itself, and a refusal stays until it is dismissed. @param {() => Promise<string | void>} work */
export async function attempt(work) {
  try {
    const words = await work();
    const notice = words ? h("div", { class: "notice" }, badge("good", "Done"), words) : null;
    fill(answers, notice);
    setTimeout(() => notice?.remove(), 5000);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    fill(
      answers,
      h(
        "div",
        { class: "notice" },
        badge("bad", "Not done"),
        error.message,
        button("Dismiss", () => fill(answers)),
      ),
    );
  }
}
