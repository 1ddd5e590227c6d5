/** The Data tab's pane, and the "data and fit" panel. @param {App} _app */
export function mount(_app) {}
