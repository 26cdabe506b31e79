// The program's regions: a band under each track of the timeline, and a legend that selects one.
"use strict";

const BAND_HEIGHT = 12;
const MOST_REGION_BUTTONS = 12;

/**
 * Successive hues are a golden angle apart, so any number of them stay distinct.
 * @param {number} region
 */
function regionColour(region) {
    return `hsl(${(40 + region * 137.5) % 360} ${isDark() ? "45% 36%" : "70% 78%"})`;
}

/**
 * For each region, whether it is this one or lies within it.
 * @param {ProfileData} data
 * @param {number} outer
 */
function regionsWithin({regions}, outer) {
    return regions.map(name => name === regions[outer] || name.startsWith(`${regions[outer]}/`));
}

/**
 * Each thread's bands: runs of slices in which one region has the most.
 * @typedef {{region: number, first: number, last: number}} Band
 * @param {ProfileData} data
 * @param {number} chosenEvent
 */
function regionBands(data, chosenEvent) {
    const {event, thread, slice, region, value} = data.entries;
    /** @type {Map<number, Map<number, number>>[]} by thread, slice and region */
    const sums = data.threads.map(() => new Map());
    for (let i = 0; i < region.length; i++) {
        if (event[i] !== chosenEvent || thread[i] < 0)
            continue;
        const byRegion = sums[thread[i]].get(slice[i]) || new Map();
        sums[thread[i]].set(slice[i], byRegion.set(region[i], (byRegion.get(region[i]) || 0) + value[i]));
    }
    return sums.map(bySlice => {
        /** @type {Band[]} */
        const bands = [];
        for (const [at, byRegion] of [...bySlice].sort(([a], [b]) => a - b)) {
            const [most] = [...byRegion].reduce((a, b) => b[1] > a[1] ? b : a), latest = bands[bands.length - 1];
            if (latest?.region === most && data.slices[latest.last].end >= data.slices[at].start)
                latest.last = at;
            else if (most >= 0)
                bands.push({region: most, first: at, last: at});
        }
        return bands;
    });
}

/**
 * @param {App} app
 * @param {Band[]} bands
 * @param {CanvasRenderingContext2D} context with its origin at the band's top left
 * @param {(ns: number) => number} x
 */
function paintBands(app, bands, context, x) {
    const {data} = app.profile, chosen = app.selected.scope.region, within = regionsWithin(data, chosen);
    context.font = `${BAND_HEIGHT - 2}px sans-serif`;
    context.textBaseline = "middle";
    for (const {region, first, last} of bands) {
        const left = x(data.slices[first].start), width = Math.max(x(data.slices[last].end) - left, 1);
        context.globalAlpha = chosen < 0 || within[region] ? 1 : 0.25;
        context.fillStyle = regionColour(region);
        context.fillRect(left, 0, width, BAND_HEIGHT);
        const name = data.regions[region];
        const label = [name, baseName(name)].find(text => context.measureText(text).width + 6 <= width);
        context.fillStyle = isDark() ? "white" : "black";
        context.fillText(label || "", left + 3, BAND_HEIGHT / 2 + 0.5);
    }
}

class RegionBar {
    /** @param {App} app */
    constructor(app) {
        this.app = app;
        const {regions, entries, firstEvent} = app.profile.data, values = regions.map(() => 0);
        const indexes = new Map(regions.map((name, index) => [`${name}/`, index]));
        const parents = regions.map(name => indexes.get(name.slice(0, name.lastIndexOf("/") + 1)) ?? -1);
        // A button selects the nested regions too, so they count for it.
        entries.region.forEach((own, i) => {
            for (let region = own; region >= 0 && entries.event[i] === firstEvent; region = parents[region])
                values[region] += entries.value[i];
        });
        const largest = regions.map((_, i) => i).sort((a, b) => values[b] - values[a]).slice(0, MOST_REGION_BUTTONS);
        this.choices = largest.sort((a, b) => regions[a].localeCompare(regions[b])).map(region => {
            const swatch = element("span", "swatch");
            const choice = button(() => app.select({region: app.selected.scope.region === region ? -1 : region}),
                swatch, regions[region]);
            choice.title = "Show only this region, with those nested in it. " +
                "The band under a track names the region that had the most at each time.";
            return {region, swatch, choice};
        });
        byId("regions").append(...this.choices.map(({choice}) => choice));
        byId("regions").hidden = !regions.length;
    }

    update() {
        for (const {region, swatch, choice} of this.choices) {
            swatch.style.background = regionColour(region);
            choice.setAttribute("aria-pressed", String(region === this.app.selected.scope.region));
        }
    }
}
