// Draws a floor and reports the pointer's strokes in metres. What they do is decided in Python.
// The SVG's units are pixels, so that marks keep their size whatever the building's.
import camera, { clamp } from "camera";
import tracing from "tracing";
import walkers from "walkers";

const SNAP_PX = 10;
const DRAG_PX = 3;
const LETTER_REM = 0.36;
const MOST_BOLD_WALLS = 250;
const MOST_APS_NAMED = 24;
const GRIDS_M = [0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 5000];

const round = (value, step) => +(Math.round(value / step) * step).toFixed(3);
const minus = (a, b) => [a[0] - b[0], a[1] - b[1]];
const distance = (a, b) => Math.hypot(...minus(a, b));

function nearestOn([start, end], point) {
  const [along, to] = [minus(end, start), minus(point, start)];
  const share = clamp((along[0] * to[0] + along[1] * to[1]) / distance(start, end) ** 2, 0, 1);
  return start.map((from, axis) => +(from + share * along[axis]).toFixed(6));
}

export default {
  mixins: [camera, tracing],
  components: { walkers },
  template: `
    <div class="plan" :class="{ dense, tracing: picture, playing: tracks }" :data-tool="tool">
      <div class="stage">
        <img v-if="floor && width" class="map" alt="" :src="signal.image" :style="mapStyle" />
        <svg ref="svg" aria-label="Floor plan" tabindex="-1" @pointerdown.capture="target = {}"
             @pointerdown="press" @pointermove="move" @pointerup="release" @pointercancel="release"
             @pointerleave="pointer = null" @click="click" @wheel.prevent="wheel"
             @contextmenu.prevent @keydown.esc="corners = []" @keydown.enter="close">
          <template v-if="floor && width">
            <path class="outside" :d="outside" />
            <image v-if="picture" class="picture" :href="picture.url" v-bind="toBox(pictureBounds)" />
            <path v-if="picture" class="edge" :d="edge" />
            <text v-for="room in roomsNamed" class="room" :transform="place(room.at)" dx="0.6em"
                  dy="1.4em" @pointerdown="target = { room: room.number }">{{ room.name }}</text>
            <path class="halo" :d="walls.map((wall) => wall.line).join('')" />
            <g v-for="wall in walls" class="wall" :class="{ door: wall.door }"
               @pointerdown="target = { piece: { ends: wall.ends, door: wall.door } }">
              <title>{{ wall.material }}</title>
              <path :d="wall.line" :stroke="wall.colour" />
              <path :d="wall.line" class="reach" />
            </g>
            <text v-for="at in floor.stairs" class="name" :transform="place(at)" dy="0.3em">stairs</text>
            <path v-for="part in signal.route" class="route" :d="line(part)" />
            <circle v-for="at in signal.waypoints" class="waypoint" :transform="place(at)" r="4" />
            <template v-if="sketch">
              <path class="sketch" :d="line(sketch.points)" />
              <text class="name" :transform="place(sketch.end)" dy="-0.8em">{{ sketch.size }}</text>
            </template>
            <circle v-for="dot in dots" class="snap" :transform="place(dot)" r="4" />
            <g class="spot" :transform="place(dragged(null) ?? signal.spot)">
              <path d="M0-10 2.6-3.4 9.5-3.1 4.1 1.3 5.9 8.1 0 4.3-5.9 8.1-4.1 1.3-9.5-3.1-2.6-3.4z" />
            </g>
            <g v-for="ap in aps" :key="ap.name" class="ap" :data-name="ap.name"
               :class="{ chosen: ap.chosen, foreign: ap.foreign, far: ap.far }"
               :transform="'translate(' + ap.px + ')'" @pointerdown="target = { ap: ap.name }">
              <title>{{ ap.label }}, at {{ ap.at.join(", ") }}</title>
              <circle r="0.85em" />
              <path d="M0-8 8 6H-8z" />
              <text v-if="named && !ap.far" class="name" dy="-1em">{{ ap.label }}</text>
            </g>
          </template>
        </svg>
        <walkers v-if="tracks && width" :tracks="tracks" :floor="signal.floor" :to-pixels="toPixels" />
        <form v-if="tool === 'picture'" class="panel" @submit.prevent="scalePicture">
          <template v-if="corners.length === 2">
            <label>Between these points (m)
              <input v-model="lengthM" type="number" min="0.01" max="20000" step="any" required
                     @vue:mounted="({ el }) => el.focus()" />
            </label>
            <button>Scale</button>
          </template>
          <template v-else>
            <input ref="file" type="file" accept="image/*" hidden @change="choosePicture" />
            <button type="button" @click="$refs.file.click()">Choose a picture</button>
            <button v-if="picture" type="button" @click="setPicture(null)">Remove it</button>
          </template>
        </form>
      </div>
      <div v-if="floor && width" class="keys">
        <div class="zoom">
          <button aria-label="Zoom out" @click="zoom(1 / 1.5)">−</button>
          <button aria-label="Zoom in" @click="zoom(1.5)">+</button>
          <button @click="held = null">Fit</button>
        </div>
        <span class="ruler"><i :style="{ width: rulerM * scale + 'px' }"></i>{{ rulerM }} m</span>
        <div class="materials">
          <span v-for="[name, colour] in materials"><i :style="{ background: colour }"></i>{{ name }}</span>
        </div>
        <div class="scale">
          <div :style="{ background: 'linear-gradient(to right,' + legend.colours + ')' }"></div>
          <p><span v-for="tick in legend.ticks">{{ String(tick).replace("-", "−") }}</span></p>
        </div>
        <span>dBm</span>
      </div>
    </div>`,
  props: { floor: Object, signal: Object, legend: Object, tracks: Object, tool: String, building: String },
  emits: ["moved", "used", "complained"],
  data: () => ({
    target: {}, // The AP, piece of wall or room that was last pressed on.
    grip: null, // The last press of a button.
    drag: null, // An AP or the star in hand. It is drawn there until Python has caught up.
    pointer: null,
    corners: [], // Of the shape being drawn.
  }),
  watch: {
    signal() {
      if (!this.grip?.down) this.drag = null;
    },
    tool() {
      this.corners = [];
      this.pointer = null;
    },
    building() {
      this.corners = [];
      this.held = null;
    },
  },
  computed: {
    extent() {
      const both = this.picture ? [this.floor.extent, this.pictureBounds] : [this.floor.extent];
      return [Math.min, Math.min, Math.max, Math.max].map((end, n) => end(...both.map((box) => box[n])));
    },
    mapStyle() {
      const { x, y, width, height } = this.toBox(this.floor.bounds);
      return `left: ${x}px; top: ${y}px; width: ${width}px; height: ${height}px`;
    },
    edge() {
      return this.floor.rings.map((ring) => this.line(ring) + "z").join("");
    },
    // The map is a rectangle on a layer of its own; this masks what is not the floor.
    outside() {
      return `M0 0H${this.width}V${this.height}H0z${this.edge}`;
    },
    walls() {
      return this.floor.walls.map((wall) => ({ ...wall, line: this.line(wall.ends) }));
    },
    // One that stands outside the building and out of view is drawn at the view's edge.
    aps() {
      const [size, margin] = [[this.width, this.height], 0.6 * this.rem];
      return this.signal.aps.map((ap) => {
        const px = this.toPixels(this.dragged(ap.name) ?? ap.at);
        const inView = px.map((each, axis) => clamp(each, margin, size[axis] - margin));
        return ap.outside ? { ...ap, px: inView, far: distance(px, inView) > 0 } : { ...ap, px };
      });
    },
    materials() {
      return [...new Map(this.floor.walls.map((wall) => [wall.material, wall.colour]))].slice(0, 8);
    },
    dense() {
      return this.floor?.walls.length > MOST_BOLD_WALLS;
    },
    roomsNamed() {
      const fits = (room) => (room.name.length + 1) * LETTER_REM * this.rem < room.width * this.scale;
      return this.floor.rooms.filter(fits);
    },
    named() {
      const inView = ({ far, px: [x, y] }) => !far && x > 0 && y > 0 && x < this.width && y < this.height;
      return this.aps.filter(inView).length <= MOST_APS_NAMED;
    },
    gridM() {
      return GRIDS_M.find((step) => step * this.scale >= 0.7 * SNAP_PX);
    },
    rulerM() {
      return GRIDS_M.find((step) => step * this.scale >= 25);
    },
    draws() {
      return ["wall", "room", "outline"].includes(this.tool);
    },
    dots() {
      return this.pointer ? [...this.corners, this.pointer] : this.corners;
    },
    // A drag draws a wall or a rectangle; clicks draw a line through their corners.
    stroke() {
      const { down, far, start, pans } = this.grip ?? {};
      const drawn = this.draws && down && far && !pans && !this.corners.length && this.pointer;
      return drawn ? [start, this.pointer] : null;
    },
    sketch() {
      const points = this.stroke ?? this.dots;
      if (points.length < 2) return null;
      const [from, end] = points.slice(-2);
      if (!this.stroke || this.tool === "wall")
        return { points, end, size: `${round(distance(from, end), 0.01)} m` };
      const size = minus(end, from).map((side) => round(Math.abs(side), 0.01)).join(" × ") + " m";
      return { points: [from, [end[0], from[1]], end, [from[0], end[1]], from], end, size };
    },
  },
  methods: {
    place(point) {
      return `translate(${this.toPixels(point)})`;
    },
    line(points) {
      return "M" + points.map(this.toPixels).join("L");
    },
    dragged(ap) {
      return this.drag?.ap === ap ? this.drag.at : null;
    },
    freely(event) {
      return this.toMetres(event).map((metres) => round(metres, Math.min(0.1, this.gridM)));
    },
    // To a corner; else to the grid, and from there onto a wall that is near.
    snapped(event) {
      const at = this.toMetres(event);
      if (event.shiftKey) return at.map((metres) => round(metres, 0.01));
      const sides = this.floor.walls.map((wall) => wall.ends);
      const nearest = (things, awayM) =>
        things.filter((thing) => awayM(thing) * this.scale < SNAP_PX).sort((a, b) => awayM(a) - awayM(b))[0];
      const corners = [...this.corners, ...sides.flat(), ...this.floor.rings.flat()];
      const onGrid = at.map((metres) => round(metres, this.gridM));
      const side = nearest(sides, (ends) => 2 * distance(nearestOn(ends, at), at));
      return nearest(corners, (corner) => distance(corner, at)) ?? (side ? nearestOn(side, onGrid) : onGrid);
    },
    press(event) {
      if (!this.floor) return;
      this.$refs.svg.setPointerCapture(event.pointerId);
      const pans = event.button > 0 || this.tool === "pan";
      const px = [event.clientX, event.clientY];
      this.grip = { px, last: px, start: this.snapped(event), pans, down: true, far: false };
      const { ap = null } = this.target;
      if (pans || !(this.tool === "move" || (this.tool === "add" && ap))) return;
      this.drag = { ap, gesture: Date.now() };
      if (!ap) this.dragTo(this.freely(event));
    },
    move(event) {
      if (this.draws && this.floor) this.pointer = this.snapped(event);
      const [grip, px] = [this.grip, [event.clientX, event.clientY]];
      if (!grip?.down || !(grip.far ||= distance(grip.px, px) > DRAG_PX)) return;
      const stepM = [(px[0] - grip.last[0]) / this.scale, (grip.last[1] - px[1]) / this.scale];
      grip.last = px;
      if (grip.pans) this.pan(stepM);
      else if (this.tool === "picture" && this.picture) {
        this.held ??= this.fitted;
        this.corners = [];
        this.shiftPicture(stepM);
      } else if (this.drag) this.dragTo(this.freely(event));
    },
    release() {
      if (!this.grip?.down) return;
      if (this.stroke) {
        const sides = minus(...this.stroke);
        if (this.tool === "wall" ? sides.some(Boolean) : sides.every(Boolean)) this.use({ corners: this.stroke });
      }
      this.grip.down = false;
      if (this.tool === "picture" && this.grip.far) this.keepPicture();
      if (this.drag?.at) this.dragTo(this.drag.at);
      else this.drag = null;
    },
    // Every tool that acts on a click comes through here, so a double click acts once.
    click(event) {
      if (!this.grip || this.grip.far || this.grip.pans) return;
      if (event.detail > 1) this.close();
      else if (this.draws) this.addCorner(this.grip.start);
      else if (this.tool !== "picture") this.use({ ...this.target, at: this.freely(event) });
      else if (this.picture) this.corners = [...this.corners.slice(0, this.corners.length % 2), this.toMetres(event)];
    },
    addCorner(corner) {
      if (this.corners.some((earlier) => !distance(earlier, corner))) return this.close();
      this.corners.push(corner);
      if (this.tool !== "wall" || this.corners.length < 2) return;
      this.use({ corners: this.corners });
      this.corners = [corner];
    },
    close() {
      if (!this.draws) return;
      if (this.corners.length > 2) this.use({ corners: this.corners });
      this.corners = [];
    },
    use(stroke) {
      this.$emit("used", { tool: this.tool, ...stroke });
    },
    dragTo(at) {
      this.drag.at = at;
      this.$emit("moved", { ...this.drag, held: this.grip.down });
    },
  },
};
