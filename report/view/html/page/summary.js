// What was measured, and how far to trust it.
"use strict";

/**
 * @param {ProfileData} data
 * @param {() => void} onEvent
 * @returns {HTMLSelectElement} the event switch
 */
function showRecording(data, onEvent) {
    document.title = `${data.command} – Hotline`;
    byId("command").textContent = byId("command").title = data.command;
    byId("warnings").append(...data.warnings.map(text => element("li", "", text)));
    const events = /** @type {HTMLSelectElement} */ (byId("event"));
    events.append(...data.events.map(({heading}) => element("option", "", heading)));
    events.hidden = data.events.length < 2;
    events.addEventListener("change", onEvent);
    return events;
}

/** @param {Selected} selected */
function showSummary({event, profile}) {
    byId("facts").replaceChildren(...event.facts.map(({label, text, meaning, notable}) => {
        const fact = element("div", notable ? "notable" : "",
            element("dt", "", label), element("dd", "", text));
        fact.title = meaning;
        return fact;
    }));
    byId("about").replaceChildren(
        ...profile.data.about.map(text => element("li", "", text)),
        ...event.facts.map(({label, meaning}) => element("li", "faint", `${label}: ${meaning}`)));
}
