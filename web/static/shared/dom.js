// Making elements. Strings become text nodes, so that no name or reply is ever read as markup.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined>} Attributes */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes Those that are false or missing are left out.
 * @param {Child[]} children
 */
function furnished(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value != null)
      element.setAttribute(name, value === true ? "" : `${value}`);
  }
  fill(element, ...children);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return furnished(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
export function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  return furnished(element, attributes, children);
}

/** @param {Element} element @param {Child[]} children Those that are false or empty are left out. */
export function fill(element, ...children) {
  element.replaceChildren(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
}

/** @param {Attributes} attributes @param {() => void} action @param {Child[]} children */
export function button(attributes, action, ...children) {
  const element = html("button", { type: "button", ...attributes }, ...children);
  element.addEventListener("click", action);
  return element;
}

/** @param {string[]} headings @param {Child[][]} rows The first cell of each names its row. */
export function grid(headings, rows) {
  const row = (/** @type {Child[]} */ [name, ...cells]) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, name),
      ...cells.map((cell) => html("td", {}, cell)),
    );
  const top = html("tr", {}, ...headings.map((text) => html("th", { scope: "col" }, text)));
  return html(
    "table",
    {},
    headings.length > 0 && html("thead", {}, top),
    html("tbody", {}, ...rows.map(row)),
  );
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** An input, a select or a button. @param {string} id */
export function control(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/** What Python put in the page. */
export function pageData() {
  return JSON.parse(byId("data").textContent ?? "");
}
