/** Maps of many runs, stationary points and convexity. @param {App} _app */
export function mount(_app) {}
