// Looking things up in the server's catalog.

/** The catalog's entry of that name. @template {{name: string}} Entry @param {Entry[]} entries @param {string | null | undefined} name */
export function named(entries, name) {
  return entries.find((entry) => entry.name === name);
}
