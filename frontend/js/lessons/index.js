/** The Lessons tab. @param {App} _app */
export function mount(_app) {}
