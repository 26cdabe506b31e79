// Names and numbers as text. Numbers are written as the terminal reports write them.
"use strict";

const COUNT_FORMAT = new Intl.NumberFormat("en-US");

/** @param {number} count */
function countText(count) {
    return COUNT_FORMAT.format(count);
}

/**
 * @param {number} count
 * @param {string} noun
 */
function pluralText(count, noun) {
    return `${countText(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * Rounds as printf does. toFixed alone rounds a tie up, not to the even digit.
 * @param {number} number
 * @param {number} decimals
 */
function fixedText(number, decimals) {
    const tie = /^(.*[02468])\.?50{29}$/.exec(number.toFixed(decimals + 30));
    return tie ? tie[1] : number.toFixed(decimals);
}

/** @param {number} ns */
function durationText(ns) {
    if (ns >= 1e9)
        return `${fixedText(ns / 1e9, 2)} s`;
    if (ns >= 1e6)
        return `${fixedText(ns / 1e6, 1)} ms`;
    return ns >= 1e3 ? `${fixedText(ns / 1e3, 1)} us` : `${ns} ns`;
}

/** @param {number} ns since the recording began */
function momentText(ns) {
    return `${Number((ns / 1e9).toFixed(3))} s`;
}

/**
 * With the two digits that an estimate has.
 * @param {number} value
 * @param {string[]} units each 1,000 times the one before
 */
function estimateText(value, units) {
    let rounded = Number(value.toPrecision(2)), power = 0;
    for (; rounded >= 1000 && power < units.length - 1; power++)
        rounded /= 1000;
    return rounded.toFixed(power && rounded < 10 ? 1 : 0) + units[power];
}

/**
 * @param {ProfileEvent} event
 * @param {number} value
 */
function valueText(event, value) {
    if (event.isEstimate)
        return estimateText(value, event.isTime ? [" ns", " us", " ms", " s"] : ["", " k", " M", " G", " T"]);
    return event.isTime ? durationText(value) : countText(value);
}

/**
 * A share that is neither nothing nor all never rounds to 0.0 or 100.0. An estimate's has no decimal.
 * @param {ProfileEvent} event
 * @param {number} part
 * @param {number} whole
 */
function shareText(event, part, whole) {
    const percent = whole ? 100 * part / whole : 0;
    if (percent > 0 && percent < 0.05)
        return "<0.1%";
    if (event.isEstimate && percent >= 1)
        return `${fixedText(percent, 0)}%`;
    return `${fixedText(part < whole ? Math.min(percent, 99.9) : percent, 1)}%`;
}

/** @param {string} path */
function baseName(path) {
    return path.slice(path.lastIndexOf("/") + 1);
}

/** @param {ProfileFunction} func */
function placeText({module, isInlined}) {
    return (isInlined ? "inlined in " : "") + baseName(module);
}
