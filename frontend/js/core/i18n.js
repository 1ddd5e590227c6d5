// Sentences come from the server's catalogue. Changing the language reloads the page.

/** @type {Record<string, string>} */
let messages = {};

export function language() {
  return document.documentElement.lang;
}

/** @param {Record<string, string>} catalogue */
export function setMessages(catalogue) {
  messages = catalogue;
}

/** @param {string} key Such as "page.share". @param {Record<string, string | number>} [values] */
export function t(key, values = {}) {
  if (!(key in messages)) console.error(`No message has the key ${key}`);
  return (messages[key] ?? key).replace(/\{(\w+)\}/g, (whole, name) => String(values[name] ?? whole));
}

/** For a name that the page may have no words for, such as a new optimizer's parameter. @param {string} prefix @param {string} name */
export function nameOf(prefix, name) {
  return messages[`${prefix}_${name}`] ?? name.replaceAll("_", " ");
}
