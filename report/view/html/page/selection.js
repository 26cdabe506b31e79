// The sums over the chosen event, thread, state, region and range of time.
"use strict";

/**
 * @typedef {{first: number, last: number}} SliceRange
 * @typedef {{event: number, thread: number, state: number, region: number, hidesIdle: boolean,
 *            range: SliceRange | null}} Scope thread, state or region -1 is all
 * @typedef {{self: Float64Array, total: Float64Array, samples: Float64Array,
 *            hottest: Int32Array}} GroupSums `hottest` is a node, or -1 if the group has nothing
 */

/**
 * @param {ProfileData} data
 * @returns {Scope}
 */
function defaultScope(data) {
    return {event: data.firstEvent, thread: -1, state: -1, region: -1, range: null,
        hidesIdle: data.entries.isIdle.includes(1)};
}

/**
 * @param {Fragment} fragment
 * @param {ProfileData} data
 * @param {Scope} scope
 */
function keepScope(fragment, data, scope) {
    const defaults = defaultScope(data), {slices, entries} = data;
    /** @type {(name: "event" | "thread" | "state" | "region", keys: string[]) => void} */
    const keepChoice = (name, keys) => fragment.keep(name,
        () => scope[name] === defaults[name] ? "" : keys[scope[name]],
        text => { scope[name] = text && keys.includes(text) ? keys.indexOf(text) : defaults[name]; });
    keepChoice("event", uniqueKeys(data.events.map(({heading}) => heading)));
    keepChoice("thread", uniqueKeys(data.threads.map(({tid}) => String(tid))));
    keepChoice("state", STATES.map((name, state) => state && entries.state.includes(state) ? name : ""));
    keepChoice("region", uniqueKeys(data.regions));
    const seconds = (/** @type {number} */ ns) => (ns / 1e9).toFixed(9).replace(/\.?0+$/, "");
    fragment.keep("range", () => scope.range ?
        `${seconds(slices[scope.range.first].start)}-${seconds(slices[scope.range.last].end)}` : "", text => {
        const [, from, to] = (/^([\d.]+)-([\d.]+)$/.exec(text) || []).map(part => Math.round(Number(part) * 1e9));
        const first = slices.findIndex(({end}) => end > from), last = slices.filter(({start}) => start < to).length - 1;
        scope.range = from < to && first >= 0 && first <= last ? {first, last} : null;
    });
    fragment.keep("idle", () => scope.hidesIdle === defaults.hidesIdle ? "" : "shown", text => {
        scope.hidesIdle = defaults.hidesIdle && text !== "shown";
    });
}

/**
 * @param {Float64Array} values
 * @returns {number} -1 if all are 0
 */
function indexOfLargest(values) {
    return values.reduce((best, value, i) => value > (values[best] || 0) ? i : best, -1);
}

class Selected {
    /**
     * @param {Profile} profile
     * @param {Scope} scope
     */
    constructor(profile, scope) {
        this.profile = profile;
        this.scope = scope;
        this.event = profile.data.events[scope.event];
        this.value = 0;
        this.self = new Float64Array(profile.nodeCount);
        /** Like `self`, but a wait counts at the code that it is credited to. */
        this.credited = new Float64Array(profile.nodeCount);
        this.samples = new Float64Array(profile.nodeCount);
        this.addEntries();
        this.total = this.self.slice();
        for (let node = profile.nodeCount - 1; node >= 0; node--) {
            if (profile.parent[node] >= 0)
                this.total[profile.parent[node]] += this.total[node];
        }
        this.functions = this.sum(profile.byFunction);
        this.lines = this.sum(profile.byLine);
    }

    addEntries() {
        const {node, event, thread, slice, state, samples, value, credited, isIdle} = this.profile.data.entries;
        const {first, last} = this.scope.range || {first: -1, last: Infinity};
        const {region} = this.profile.data.entries, within = regionsWithin(this.profile.data, this.scope.region);
        for (let i = 0; i < node.length; i++) {
            if (event[i] !== this.scope.event || slice[i] < first || slice[i] > last ||
                (this.scope.region >= 0 && !within[region[i]]) ||
                (this.scope.thread >= 0 && thread[i] !== this.scope.thread) ||
                (this.scope.state >= 0 && state[i] !== this.scope.state) || (this.scope.hidesIdle && isIdle[i]))
                continue;
            const inTables = credited.length ? credited[i] : node[i];
            this.self[node[i]] += value[i];
            this.credited[inTables] += value[i];
            this.samples[inTables] += samples[i];
            this.value += value[i];
        }
    }

    /**
     * @param {Grouping} grouping
     * @returns {GroupSums}
     */
    sum({groupOf, count, isOutermost}) {
        const self = new Float64Array(count), total = self.slice(), samples = self.slice();
        const hottest = new Int32Array(count).fill(-1);
        for (let node = 0; node < groupOf.length; node++) {
            const group = groupOf[node];
            if (!this.total[node])
                continue;
            self[group] += this.credited[node];
            samples[group] += this.samples[node];
            if (isOutermost[node])
                total[group] += this.total[node];
            if (hottest[group] < 0 || this.total[node] > this.total[hottest[group]])
                hottest[group] = node;
        }
        return {self, total, samples, hottest};
    }

    /**
     * The value of the stacks that hold a marked node, each counted once.
     * @param {Uint8Array} marked
     */
    valueUnder(marked) {
        const isUnder = marked.slice(), {parent} = this.profile;
        let value = 0;
        for (let node = 0; node < isUnder.length; node++) {
            if (parent[node] >= 0)
                isUnder[node] |= isUnder[parent[node]];
            value += isUnder[node] * this.self[node];
        }
        return value;
    }

    /**
     * The indexes of a function's lines that have a value, the hottest first, with those inlined.
     * @param {number} func
     */
    linesOf(func) {
        const lines = this.profile.linesWithin(func, node => this.total[node] > 0);
        const {self, total} = this.lines;
        return lines.sort((a, b) => total[b] - total[a] || self[b] - self[a]);
    }
}
