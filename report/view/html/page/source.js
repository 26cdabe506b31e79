// The source of one function, with each line's share. Cold stretches are folded.
"use strict";

const CONTEXT_LINES = 4;
const MOST_GLOW_PERCENT = 30;

/** @type {Record<string, string>} the rows that belong to no module */
const STAND_INS = {
    "[cut]": "This stands for the callers that were cut off a stack.",
    "[kernel]": "This was counted in the kernel, and the line that caused it is not known. " +
        "hotline record -e task-clock:uk places CPU time on that line.",
    "[unsampled]": "This was counted, but no sample was taken of it.",
    "[lost]": "Samples were taken of this, but dropped for want of room or lost to damage.",
};

/** @param {ProfileFunction | undefined} func */
function whyNoSource(func) {
    if (!func)
        return "There are no samples here.";
    if (func.state)
        return "This is no code, but a thread's wait. Its callers show where that was.";
    return func.module ? "This code has no line information. Build it with -g, or install its debug package." :
        STAND_INS[func.name];
}

class Source {
    /** @param {App} app */
    constructor(app) {
        this.app = app;
        /** @type {Map<number, number>} the index of each of the file's lines, by its number */
        this.indexes = new Map();
        /** @type {Record<number, string>} */
        this.text = {};
        this.hottest = 0;
    }

    update() {
        const {profile, selected, focused} = this.app;
        const func = profile.data.functions[focused.func];
        const file = focused.line < 0 ? -1 : profile.lines[focused.line].file;
        showName(byId("source-title"), func || {name: "", short: "", shorter: []});
        const path = file < 0 ? "" : profile.data.files[file].path;
        const problem = file < 0 ? "" : profile.data.files[file].problem;
        byId("source-note").textContent = baseName(path) + (problem ? `: ${problem}` : "");
        byId("source-note").title = path;
        if (file < 0) {
            byId("source").replaceChildren(this.gap(whyNoSource(func)));
            return;
        }
        this.text = profile.data.files[file].text;
        this.indexes.clear();
        profile.lines.forEach((line, index) => line.file === file && this.indexes.set(line.line, index));
        const own = selected.linesOf(focused.func).filter(index => profile.lines[index].file === file);
        this.hottest = selected.lines.total[own[0]];
        this.showLines(own.map(index => profile.lines[index].line), profile.data.files[file]);
    }

    /**
     * @param {number[]} hotNumbers
     * @param {SourceFile} file
     */
    showLines(hotNumbers, {path, problem}) {
        const numbers = new Set(hotNumbers);
        for (const hot of hotNumbers) {
            for (let number = hot - CONTEXT_LINES; number <= hot + CONTEXT_LINES; number++) {
                if (number in this.text)
                    numbers.add(number);
            }
        }
        const body = element("tbody", "");
        if (problem)
            body.append(this.gap(`No text for ${path}: ${problem}`));
        let previous = 0;
        for (const number of [...numbers].sort((a, b) => a - b)) {
            body.append(...this.fold(previous + 1, number - 1), this.row(number));
            previous = number;
        }
        const titles = this.app.selected.event.hasStacks ? ["Self", "Inclusive", "Line"] : ["Self", "Line"];
        const headings = element("tr", "", ...titles.map(title => element("th", "number", title)), element("th", ""));
        byId("source").replaceChildren(element("thead", "", headings), body);
        const current = body.querySelector("[aria-current]"), view = byId("source-scroll");
        if (current instanceof HTMLElement)
            view.scrollTo(0, current.offsetTop - view.clientHeight / 2);
    }

    /** @param {Node | string} content */
    gap(content) {
        const cell = element("td", "", content);
        cell.colSpan = 4;
        return element("tr", "gap", cell);
    }

    /**
     * Stands for a stretch of lines, and opens into those of them that the page holds.
     * @param {number} first
     * @param {number} last
     */
    fold(first, last) {
        if (first > last || !(last in this.text))
            return [];
        let start = last;
        while (start > first && start - 1 in this.text)
            start--;
        const row = this.gap(button(() => {
            const rows = Array.from({length: last - start + 1}, (_, i) => this.row(start + i));
            const rest = start > first ? [this.gap(`⋯ ${pluralText(start - first, "line")} not shown`)] : [];
            row.replaceWith(...rest, ...rows);
            byId("source-scroll").focus();
        }, `▸ ${pluralText(last - first + 1, "line")}`));
        return [row];
    }

    /** @param {number} number */
    row(number) {
        const {selected: {lines, value, event}, focused} = this.app, index = this.indexes.get(number);
        const [self, total] = index === undefined ? [0, 0] : [lines.self[index], lines.total[index]];
        const code = element("td", "code", this.text[number] || "");
        code.style.setProperty("--glow", `${MOST_GLOW_PERCENT * Math.min(total / this.hottest, 1)}%`);
        const shares = (event.hasStacks ? [self, total] : [self]).map(part => {
            const cell = shareCell(event, part, value);
            cell.title = valueText(event, part);
            return cell;
        });
        const row = element("tr", "", ...shares, element("td", "number line", String(number)), code);
        if (index === focused.line)
            row.setAttribute("aria-current", "true");
        return row;
    }
}
