// The paths in three dimensions, as the camera sees them. What the surface hides is drawn faintly.

import { heightAt } from "../core/geometry.js";
import { drawnRuns, isOnLandscape, pointAt, pointsOf } from "../core/selectors.js";
import { cameraOf, eyeOf, perspective } from "./camera.js";
import { ghostsHere, pathPoints } from "./figures.js";

/** @typedef {{grid: Api["Grid"], ranges: number[][], sides: number[]}} Room What each axis spans, and how long it is drawn. */

/** A point this near the surface, in widths of the box, counts as lying on top of it. */
const CLEARANCE = 0.01;
/** Lines of sight are followed in pieces of this length. */
const PIECE = 0.02;
const HIDDEN_OPACITY = 0.22;

/** @param {number[]} from @param {number[]} to @param {number} share */
function between(from, to, share) {
  return from.map((value, axis) => value + share * (to[axis] - value));
}

/** @param {number[]} from @param {number[]} to */
function distance(from, to) {
  return Math.hypot(to[0] - from[0], to[1] - from[1], to[2] - from[2]);
}

/** The part of a segment that lies within the box. @param {number[]} from @param {number[]} to @param {number[]} sides */
function clipped(from, to, sides) {
  let [enters, leaves] = [0, 1];
  sides.forEach((side, axis) => {
    const crossings = [-1, 1].map(
      (wall) => (wall * (side / 2 + CLEARANCE) - from[axis]) / (to[axis] - from[axis]),
    );
    [enters, leaves] = [Math.max(enters, Math.min(...crossings)), Math.min(leaves, Math.max(...crossings))];
  });
  return enters <= leaves ? [between(from, to, enters), between(from, to, leaves)] : null;
}

/** The surface within its box, whose middle is the origin. @param {Room} room @param {number[]} eye */
function createScene({ ranges, sides, grid }, eye) {
  /** @param {number | null} value @param {number} axis */
  const placed = (value, axis) =>
    (((value ?? Number.NaN) - ranges[axis][0]) / (ranges[axis][1] - ranges[axis][0]) - 0.5) * sides[axis];
  const ground = (/** @type {number} */ x, /** @type {number} */ y) =>
    placed(heightAt(grid.loss, x / sides[0] + 0.5, y / sides[1] + 0.5), 2);

  /** Whether the line of sight passes through the surface. @param {number[]} point */
  function isHidden(point) {
    const [dx, dy, dz] = point.map((value, axis) => ((eye[axis] - value) * PIECE) / distance(point, eye));
    let [x, y, z] = [point[0], point[1], point[2] + CLEARANCE];
    let clearance = z - ground(x, y);
    while (Math.abs(x) < sides[0] / 2 && Math.abs(y) < sides[1] / 2 && z < sides[2] / 2) {
      [x, y, z] = [x + dx, y + dy, z + dz];
      const before = clearance;
      clearance = z - ground(x, y);
      if (before * clearance < 0) return z < sides[2] / 2;
    }
    return false;
  }

  return { sides, ground, isHidden, place: (/** @type {Values} */ point) => point.map(placed) };
}

/** A line's pieces within the box, with a gap wherever it leaves. @param {number[][]} points @param {ReturnType<typeof createScene>} scene */
function pieces(points, { sides, isHidden }) {
  const gap = [Number.NaN, Number.NaN, Number.NaN];
  /** @type {[number[][], number[][]]} */
  const [whole, seen] = [[], []];
  let [tested, hidden] = [gap, false];
  for (let at = 1; at < points.length; at++) {
    const ends = clipped(points[at - 1], points[at], sides);
    if (!ends || distance(ends[0], points[at - 1]) > 0) for (const line of [whole, seen]) line.push(gap);
    if (!ends) continue;
    whole.push(...ends);
    // A step cuts through a curved surface, so it counts as hidden only where both its ends are.
    const wasHidden = distance(tested, ends[0]) < PIECE ? hidden : isHidden(ends[0]);
    if (distance(tested, ends[1]) < PIECE / 2) hidden = wasHidden;
    else [tested, hidden] = [ends[1], isHidden(ends[1])];
    seen.push(...(wasHidden && hidden ? [gap] : ends));
  }
  return { whole, seen };
}

/**
 * @param {State} state @param {Frame} frame @param {Room} room
 * @param {{width: number, height: number}} size @param {Theme} theme
 */
export function solidPathsFigure(state, frame, room, size, { scale, paper, ink }) {
  const camera = cameraOf(state);
  const [scene, toPixel] = [createScene(room, eyeOf(camera)), perspective(camera, size)];
  /** @param {number[][]} points @param {Json} look */
  function trace(points, look) {
    const pixels = points.map(toPixel);
    return { x: pixels.map(([x]) => x), y: pixels.map(([, y]) => y), ...look };
  }

  /** @param {number[][]} points @param {string} color @param {number} width @param {string} meta */
  function line(points, color, width, meta) {
    const { whole, seen } = pieces(points, scene);
    const look = { mode: "lines", line: { color, width: width * scale } };
    const ends = [points[0], points[points.length - 1]].filter((end) => clipped(end, end, scene.sides));
    const marker = { color, size: 3.5 * width * scale, line: { color: paper, width: 1 } };
    return [
      trace(whole, { ...look, meta, opacity: HIDDEN_OPACITY }),
      trace(seen, { ...look, meta: `${meta} in sight` }),
      trace(ends, { mode: "markers", marker, meta: `${meta} ends` }),
    ];
  }

  /** @param {DrawnRun} run @param {number | undefined} step */
  function travelled({ answer }, step) {
    const trajectory = pointsOf(state, answer);
    return pathPoints(trajectory, frame)
      .slice(0, pointAt(trajectory, step) + 1)
      .map((point, at) => scene.place([...point, trajectory.loss[at]]));
  }

  /** A constraint's, laid on the surface within the box. */
  function boundary() {
    const { x = [], y } = state.results.surface?.allowed ?? {};
    const corners = x.map((value, at) =>
      scene
        .place([value, y?.[at] ?? null])
        .map((place, axis) => Math.min(scene.sides[axis], Math.max(-scene.sides[axis], place))),
    );
    const points = corners.flatMap((from, at) => {
      const to = corners[(at + 1) % corners.length];
      const count = Math.ceil(Math.hypot(to[0] - from[0], to[1] - from[1]) / PIECE);
      return Array.from({ length: count + 1 }, (_, piece) => between(from, to, piece / (count || 1)));
    });
    const laid = points.map(([across, along]) => [across, along, scene.ground(across, along)]);
    return laid.length ? line(laid, ink, 1.5, "boundary").slice(0, 2) : [];
  }

  const ghosts = ghostsHere(state).flatMap((ghost) =>
    line(travelled(ghost, undefined), ghost.colour, 2, "ghost"),
  );
  const runs = drawnRuns(state).flatMap((run) => {
    if (!isOnLandscape(state, run)) return [];
    const points = travelled(run, state.view.cursor);
    // A path of more than two parameters leaves the plane, and casts a shadow on the surface.
    const shadow = frame.parameters.length > 2 && points.map(([x, y]) => [x, y, scene.ground(x, y)]);
    return [
      ...(shadow ? line(shadow, run.colour, 1.25, "shadow") : []),
      ...line(points, run.colour, 2.5, "path"),
    ];
  });
  return {
    data: [...boundary(), ...ghosts, ...runs],
    layout: {
      margin: { l: 0, r: 0, t: 0, b: 0 },
      xaxis: { range: [0, size.width], visible: false },
      yaxis: { range: [size.height, 0], visible: false },
    },
  };
}
