// Where the surface is seen from, and where a point of its box then appears.

/** @typedef {{turn: number, tilt: number, distance: number}} Camera Radians, and widths of the box. */

/** In a narrower picture the camera steps back, to leave room for the axes' labels. */
const NARROW_PIXELS = 420;
/** Plotly's vertical field of view. A test holds our projection to Plotly's. */
const FIELD_OF_VIEW = Math.PI / 4;
/** Below the box's middle, which leaves room for the labels under it. */
const CENTRE = [-0.04, 0, -0.17];
const RADIANS_PER_PIXEL = 0.008;
const STEEPEST_TILT = 1.55;
/** The eye stays outside the box. */
const DISTANCES = [1.1, 8];

/** @param {number} value @param {number[]} range */
function clamp(value, [low, high]) {
  return Math.min(high, Math.max(low, value));
}

/** The view's camera, as far as a link's makes sense. @param {State} state @returns {Camera} */
export function cameraOf({ view, results }) {
  const usual = {
    turn: -1.14,
    tilt: 0.675,
    distance: (results.box?.width ?? 0) < NARROW_PIXELS ? 2.5 : 2.11,
  };
  const given = (/** @type {keyof Camera} */ name) =>
    Number.isFinite(view.camera?.[name]) ? view.camera[name] : usual[name];
  return {
    turn: given("turn"),
    tilt: clamp(given("tilt"), [-STEEPEST_TILT, STEEPEST_TILT]),
    distance: clamp(given("distance"), DISTANCES),
  };
}

/** The camera after a drag between two pixels, and a magnification. @param {Camera} camera @param {number[]} from @param {number[]} to @param {number} factor */
export function movedCamera({ turn, tilt, distance }, from, to, factor) {
  const short = (/** @type {number} */ value) => Number(value.toFixed(3));
  return {
    turn: short(turn - (to[0] - from[0]) * RADIANS_PER_PIXEL),
    tilt: short(tilt + (to[1] - from[1]) * RADIANS_PER_PIXEL),
    distance: short(distance / factor),
  };
}

/** The camera's own axes, in the box's. @param {Camera} camera */
function basisOf({ turn, tilt }) {
  const [sin, cos] = [Math.sin(turn), Math.cos(turn)];
  return {
    right: [-sin, cos, 0],
    up: [-cos * Math.sin(tilt), -sin * Math.sin(tilt), Math.cos(tilt)],
    back: [cos * Math.cos(tilt), sin * Math.cos(tilt), Math.sin(tilt)],
  };
}

/** @param {Camera} camera */
export function eyeOf(camera) {
  return basisOf(camera).back.map((part, axis) => CENTRE[axis] + camera.distance * part);
}

/** Plotly's `scene.camera`. @param {Camera} camera */
export function sceneCamera(camera) {
  const named = (/** @type {number[]} */ [x, y, z]) => ({ x, y, z });
  return { eye: named(eyeOf(camera)), center: named(CENTRE), up: named([0, 0, 1]) };
}

/** From a point of the box, whose middle is the origin, to a pixel. @param {Camera} camera @param {{width: number, height: number}} size */
export function perspective(camera, { width, height }) {
  const [{ right, up, back }, eye] = [basisOf(camera), eyeOf(camera)];
  const focalLength = height / 2 / Math.tan(FIELD_OF_VIEW / 2);
  return (/** @type {number[]} */ point) => {
    const along = (/** @type {number[]} */ axis) =>
      axis[0] * (point[0] - eye[0]) + axis[1] * (point[1] - eye[1]) + axis[2] * (point[2] - eye[2]);
    const scale = along(back) < 0 ? -focalLength / along(back) : Number.NaN;
    return [width / 2 + scale * along(right), height / 2 - scale * along(up)];
  };
}
