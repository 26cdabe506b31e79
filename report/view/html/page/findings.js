// What `hotline explain` says of the profile. It holds for the whole run, whatever is selected.
"use strict";

/**
 * @param {App} app
 * @param {Finding} finding
 */
function findingItem(app, finding) {
    const place = finding.site < 0 ? finding.place : button(() => app.showSite(finding.site, true), finding.place);
    /** @type {[string, string | null][]} */
    const parts = [["Source", finding.source], ["Within", finding.within], ["Inside", finding.inside],
        ["Data", finding.data],
        ["Made in", finding.allocation], ["Evidence", finding.evidence], ["Advice", finding.advice]];
    return element("li", "",
        element("div", "title", element("b", "", finding.kind), place, element("span", "faint", finding.stake)),
        element("dl", "", ...parts.flatMap(([label, text]) =>
            text ? [element("dt", "faint", label), element("dd", label === "Source" ? "code" : "", text)] : [])));
}

/** @param {App} app */
function showFindings(app) {
    const {explanation} = app.profile.data;
    if (!explanation)
        return;
    byId("explanation").hidden = false;
    byId("explanation-note").textContent = [explanation.summary, explanation.verdict].filter(Boolean).join("; ");
    byId("findings").append(...explanation.findings.map(finding => findingItem(app, finding)));
}
