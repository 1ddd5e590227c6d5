/** The arithmetic of one step, and the exports of a run. @param {App} _app */
export function mount(_app) {}
