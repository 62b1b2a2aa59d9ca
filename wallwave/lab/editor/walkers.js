// Plays a walk over the plan: the walker, and each method's fixes so far.
// It is a component of its own, so that a frame of the animation does not redraw the walls.
const TIMES_REAL_SPEED = 5;

export default {
  template: `
    <div class="walkers">
      <svg>
        <g v-for="trail in trails" :color="trail.colour" :data-name="trail.name">
          <path :d="trail.line" />
          <circle v-if="trail.head" :transform="'translate(' + trail.head + ')'" r="6" />
        </g>
      </svg>
      <div class="panel">
        <button @click="playing ? (playing = false) : play()">{{ playing ? "Pause" : "Play" }}</button>
        <input v-model.number="scan" type="range" aria-label="Time" :max="last" step="any"
               @input="playing = false" />
        <output>{{ Math.round(scan * tracks.period_s) }} s</output>
        <span v-for="trail in trails"><i :style="{ background: trail.colour }"></i>{{ trail.name }}</span>
      </div>
    </div>`,
  props: { tracks: Object, floor: Number, toPixels: Function },
  data: () => ({ scan: 0, playing: false, frame: 0 }), // `scan` has a fraction between two scans.
  watch: {
    tracks: { handler: "start", immediate: true },
  },
  unmounted() {
    this.playing = false;
  },
  computed: {
    last() {
      return this.tracks.trails[0].places.length - 1;
    },
    trails() {
      const whole = Math.floor(this.scan);
      return this.tracks.trails.map(({ name, colour, places }) => {
        const [from, to = from] = places.slice(whole, whole + 2);
        const now = [0, 1].map((axis) => from[axis] + (this.scan - whole) * (to[axis] - from[axis]));
        const sofar = [...places.slice(0, whole + 1), [...now, from[2]]];
        // The pen is lifted over places on other floors.
        const here = (n) => sofar[n]?.[2] === this.floor;
        const line = sofar.map((at, n) => (here(n) && here(n - 1) ? "L" : "M") + this.toPixels(at)).join("");
        return { name, colour, line, head: here(whole) && this.toPixels(now) };
      });
    },
  },
  methods: {
    start(tracks, before) {
      // Any update of the plan brings a new copy of the same walk.
      if (JSON.stringify(tracks) === JSON.stringify(before)) return;
      this.scan = 0;
      this.play();
    },
    play() {
      const [from, startMs] = [this.scan < this.last ? this.scan : 0, performance.now()];
      const advance = () => {
        if (!this.playing) return;
        const walkedS = ((performance.now() - startMs) / 1000) * TIMES_REAL_SPEED;
        this.scan = Math.min(from + walkedS / this.tracks.period_s, this.last);
        this.playing = this.scan < this.last;
        this.frame = requestAnimationFrame(advance);
      };
      cancelAnimationFrame(this.frame);
      this.playing = true;
      advance();
    },
  },
};
