// A track for each thread. Its name selects the thread, and dragging selects whole time slices.
"use strict";

const TRACK_HEIGHT = 26;
const TICK_SPACING = 90;
const TICK_LABEL_WIDTH = 40;

/** @typedef {{thread: number, value: number, values: Map<number, number[]>}} Track by slice and state */

class Timeline {
    /** @param {App} app */
    constructor(app) {
        this.app = app;
        this.data = app.profile.data;
        this.slices = this.data.slices;
        this.duration = this.slices.reduce((latest, {end}) => Math.max(latest, end), 1);
        this.event = -1;
        this.hidesIdle = false;
        this.peakRate = 0;
        this.height = TRACK_HEIGHT + (this.data.regions.length ? BAND_HEIGHT : 0);
        /** @type {Band[][]} by thread */
        this.bands = [];
        /** @type {{track: Track, name: HTMLElement, canvas: HTMLCanvasElement}[]} */
        this.rows = [];
        /** @type {SliceRange | null} what a drag has covered so far */
        this.dragged = null;
        this.listenForDrags(byId("axis"));
        onKeys(byId("axis"), {
            ArrowLeft: event => this.step(-1, event.shiftKey),
            ArrowRight: event => this.step(1, event.shiftKey),
            Escape: () => app.select({range: null}),
        });
        onKeys(byId("threads"), {
            ArrowUp: () => this.moveTo(this.cursor() - 1),
            ArrowDown: () => this.moveTo(this.cursor() + 1),
            Home: () => this.moveTo(0),
            End: () => this.moveTo(this.rows.length - 1),
        });
        byId("select-all").addEventListener("click",
            () => app.select({range: null, thread: -1, state: -1, region: -1}));
        byId("threads").addEventListener("scroll", () => this.paint());
    }

    /** The threads that have the event, the busiest first and idle ones last. */
    sumTracks() {
        const {event, thread, slice, state, value, isIdle} = this.data.entries;
        /** @type {Track[]} */
        const tracks = this.data.threads.map((_, i) => ({thread: i, value: 0, values: new Map()}));
        const running = tracks.map(() => 0), idle = running.slice();
        isIdle.forEach((is, i) => { idle[thread[i]] |= is; });
        for (let i = 0; i < event.length; i++) {
            if (event[i] !== this.event || thread[i] < 0 || (this.hidesIdle && isIdle[i]))
                continue;
            const track = tracks[thread[i]];
            track.value += value[i];
            running[thread[i]] += state[i] < STATES.indexOf("runnable") ? value[i] : 0;
            const values = track.values.get(slice[i]) || STATES.map(() => 0);
            values[state[i]] += value[i];
            track.values.set(slice[i], values);
        }
        return tracks.filter(track => track.value).sort(
            (a, b) => idle[a.thread] - idle[b.thread] || running[b.thread] - running[a.thread]);
    }

    /** @param {Track} track */
    makeRow(track) {
        const event = this.data.events[this.event];
        const {name: threadName, process, pid, tid} = this.data.threads[track.thread];
        const name = button(
            () => this.app.select({thread: this.app.selected.scope.thread === track.thread ? -1 : track.thread}),
            element("span", "name", threadName), element("span", "faint", String(tid)),
            element("span", "share", shareText(event, track.value, event.total)));
        name.title = `Show only thread ${tid} (${threadName}) of process ${pid} (${process}). ` +
            "Its share is of the whole run.";
        const canvas = element("canvas", "track");
        canvas.style.height = `${this.height}px`;
        this.listenForDrags(canvas);
        byId("threads").append(element("div", "thread", name, canvas));
        track.values.forEach((values, slice) => {
            this.peakRate = Math.max(this.peakRate, this.rate(values.reduce((a, b) => a + b), slice));
        });
        return {track, name, canvas};
    }

    /**
     * Slices differ in length, so heights are rates. The end of the run may cut the last one so
     * short that its rate is mere noise, so it counts as no shorter than the one before.
     * @param {number} value
     * @param {number} slice
     */
    rate(value, slice) {
        const lengths = this.slices.slice(Math.max(slice - 1, 0), slice + 1).map(({start, end}) => end - start);
        return value / Math.max(...lengths, 1);
    }

    update() {
        const {scope, event, value} = this.app.selected;
        if (scope.event !== this.event || scope.hidesIdle !== this.hidesIdle) {
            this.event = scope.event;
            this.hidesIdle = scope.hidesIdle;
            this.peakRate = 0;
            this.bands = regionBands(this.data, scope.event);
            byId("threads").replaceChildren();
            this.rows = this.sumTracks().map(track => this.makeRow(track));
        }
        for (const {track, name} of this.rows)
            name.setAttribute("aria-pressed", String(track.thread === scope.thread));
        const chosen = this.rows.findIndex(({track}) => track.thread === scope.thread);
        this.setTabStop(Math.max(chosen, this.cursor(), 0));
        if (chosen >= 0)
            this.scrollTo(this.rows[chosen].name);
        const parts = [];
        if (scope.thread >= 0)
            parts.push(`thread ${this.data.threads[scope.thread].tid}`);
        if (scope.range)
            parts.push(this.rangeText(scope.range));
        if (scope.state >= 0)
            parts.push(`state ${STATES[scope.state]}`);
        if (scope.region >= 0)
            parts.push(`region ${this.data.regions[scope.region]}`);
        byId("select-all").toggleAttribute("disabled", !parts.length);
        if (scope.hidesIdle)
            parts.push(parts.length ? "not idle" : "all but idle threads");
        byId("selection").textContent = parts.length ?
            `Selected ${parts.join(", ")}: ${valueText(event, value)}, ${shareText(event, value, event.total)} ` +
            `of ${event.heading}. Shares below are of this selection.` :
            "Drag to select a range, or click a thread";
        this.paint();
    }

    /** The row that has the keyboard, or -1. */
    cursor() {
        return this.rows.findIndex(({name}) => name === document.activeElement);
    }

    /**
     * Tab stops at one thread only, and the arrows go on from there.
     * @param {number} position
     */
    setTabStop(position) {
        this.rows.forEach(({name}, i) => { name.tabIndex = i === position ? 0 : -1; });
    }

    /** @param {number} position */
    moveTo(position) {
        if (!this.rows[position])
            return;
        this.setTabStop(position);
        this.rows[position].name.focus();
    }

    /**
     * Unlike scrollIntoView, this leaves the page where it is.
     * @param {HTMLElement} name
     */
    scrollTo(name) {
        const list = byId("threads"), view = list.getBoundingClientRect(), row = name.getBoundingClientRect();
        list.scrollTop += Math.min(row.top - view.top, 0) + Math.max(row.bottom - view.bottom, 0);
    }

    /** @param {SliceRange} range */
    rangeText({first, last}) {
        return `${momentText(this.slices[first].start)} to ${momentText(this.slices[last].end)}`;
    }

    /** Only the tracks in view, as a program may have thousands of threads. */
    paint() {
        if (!this.rows.length)
            return;
        const list = byId("threads"), pitch = list.scrollHeight / this.rows.length;
        const width = this.rows[0].canvas.clientWidth;
        const first = Math.floor(list.scrollTop / pitch);
        for (const {track, canvas} of this.rows.slice(first, first + 2 + list.clientHeight / pitch))
            this.paintTrack(track, freshContext(canvas, width, this.height), width);
        this.showTicks(width);
    }

    /**
     * @param {Track} track
     * @param {CanvasRenderingContext2D} context
     * @param {number} width
     */
    paintTrack(track, context, width) {
        const {scope} = this.app.selected, range = this.dragged || scope.range;
        const x = (/** @type {number} */ ns) => Math.round(ns * width / this.duration);
        context.fillStyle = themeValue("page");
        context.fillRect(0, 0, width, TRACK_HEIGHT);
        const colours = STATES.map(themeValue);
        track.values.forEach((values, slice) => {
            const {start, end} = this.slices[slice];
            const isChosen = (scope.thread < 0 || scope.thread === track.thread) &&
                (!range || (slice >= range.first && slice <= range.last));
            let sum = 0, below = 0;
            values.forEach((value, state) => {
                sum += value;
                const height = Math.ceil((TRACK_HEIGHT - 2) * this.rate(sum, slice) / this.peakRate);
                context.fillStyle = colours[state];
                context.globalAlpha = isChosen && (scope.state < 0 || scope.state === state) ? 0.8 : 0.2;
                context.fillRect(x(start), TRACK_HEIGHT - height, Math.max(x(end) - x(start), 1), height - below);
                below = height;
            });
        });
        context.save();
        context.translate(0, TRACK_HEIGHT);
        paintBands(this.app, this.bands[track.thread], context, x);
        context.restore();
        if (!range)
            return;
        context.globalAlpha = 1;
        context.fillStyle = themeValue("focus");
        for (const edge of [this.slices[range.first].start, this.slices[range.last].end])
            context.fillRect(Math.min(x(edge), width - 2), 0, 2, TRACK_HEIGHT);
    }

    /** @param {number} width */
    showTicks(width) {
        const least = Math.max(this.duration * TICK_SPACING / Math.max(width, 1), 1e6);
        const decade = 10 ** Math.floor(Math.log10(least));
        const step = decade * ([1, 2, 5].find(factor => factor * decade >= least) || 10);
        byId("axis").replaceChildren();
        for (let ns = 0; ns < this.duration * (1 - TICK_LABEL_WIDTH / width); ns += step) {
            const tick = element("span", "", momentText(ns));
            tick.style.left = `${ns * width / this.duration}px`;
            byId("axis").append(tick);
        }
    }

    /**
     * The slices that overlap the span between two places on the screen.
     * @param {number[]} xs
     * @returns {SliceRange | null}
     */
    rangeBetween(...xs) {
        const {left, width} = this.rows[0].canvas.getBoundingClientRect();
        const times = xs.map(x => (x - left) * this.duration / width);
        const first = this.slices.findIndex(({end}) => end > Math.min(...times));
        const last = this.slices.filter(({start}) => start <= Math.max(...times)).length - 1;
        return first >= 0 && first <= last ? {first, last} : null;
    }

    /** @param {HTMLElement} target */
    listenForDrags(target) {
        let fromX = 0;
        target.addEventListener("pointerdown", event => {
            fromX = event.clientX;
            if (event.button === 0 && this.rows.length)
                target.setPointerCapture(event.pointerId);
        });
        target.addEventListener("pointermove", event => {
            if (!target.hasPointerCapture(event.pointerId))
                return;
            this.dragged = this.rangeBetween(fromX, event.clientX);
            this.paint();
        });
        target.addEventListener("lostpointercapture", () => {
            const range = this.dragged;
            this.dragged = null;
            this.app.select({range});
        });
    }

    /**
     * @param {number} direction
     * @param {boolean} resizes
     */
    step(direction, resizes) {
        const {range} = this.app.selected.scope, count = this.slices.length;
        const edge = direction > 0 ? 0 : count - 1;
        const first = range ? range.first + (resizes ? 0 : direction) : edge;
        const last = range ? range.last + direction : edge;
        if (first >= 0 && first <= last && last < count)
            this.app.select({range: {first, last}});
    }
}
