// Draws the blame: after the current line, in the status bar, in the gutter and under words.

import * as vscode from "vscode";
import { type Commit, type Run, type Server, withoutIcons } from "./server.ts";

/** The theme's colours for authors, from the one who wrote most. The last is for all the rest. */
const AUTHOR_COLORS = [
  "charts.blue",
  "terminal.ansiYellow",
  "charts.green",
  "charts.purple",
  "charts.red",
  "terminal.ansiCyan",
  "terminal.ansiBrightMagenta",
  "disabledForeground",
].map((name) => new vscode.ThemeColor(name));

const QUIET = new vscode.ThemeColor("editorCodeLens.foreground");

/** The gutter's columns, in characters. */
const AUTHOR_WIDTH = 16;
const AGE_WIDTH = 14;

/** How long typing must pause before the blame is asked for, in milliseconds. */
const PAUSE = 60;

/** How many lines off the screen get a gutter, so that scrolling does not outrun it. */
const MARGIN = 150;

interface Blame {
  version: number;
  lines: Run[];
  words: Run[];
}

export class BlameView implements vscode.Disposable {
  readonly #server: Server;
  readonly #blames = new WeakMap<vscode.TextDocument, Blame>();
  readonly #status = vscode.window.createStatusBarItem(
    "blame",
    vscode.StatusBarAlignment.Right,
    200,
  );
  readonly #currentLine = vscode.window.createTextEditorDecorationType({
    after: { color: QUIET, margin: "0 0 0 3em", fontStyle: "italic" },
  });
  readonly #gutter = vscode.window.createTextEditorDecorationType({});
  readonly #underlines = AUTHOR_COLORS.map((borderColor) =>
    vscode.window.createTextEditorDecorationType({
      borderColor,
      borderStyle: "solid",
      borderWidth: "0 0 2px 0",
    }),
  );
  readonly #listeners: vscode.Disposable[];
  #request = new vscode.CancellationTokenSource();
  #timer: NodeJS.Timeout | undefined;
  #showsGutter = false;
  #showsWords = false;

  constructor(server: Server) {
    this.#server = server;
    this.#status.name = "textmerge blame";
    this.#status.command = "textmerge.showHistory";
    this.#listeners = [
      server.onChange(() => this.refresh()),
      vscode.window.onDidChangeVisibleTextEditors(() => this.refresh()),
      vscode.window.onDidChangeActiveTextEditor(() => this.#draw()),
      vscode.window.onDidChangeTextEditorSelection(() => this.#drawCurrentLine()),
      vscode.window.onDidChangeTextEditorVisibleRanges((it) => this.#drawGutter(it.textEditor)),
      vscode.workspace.onDidSaveTextDocument(() => this.refresh()),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (document.uri.scheme === "file") this.refresh();
      }),
    ];
    this.refresh();
  }

  toggleGutter(): void {
    this.#showsGutter = !this.#showsGutter;
    this.#draw();
  }

  async toggleWords(): Promise<void> {
    this.#showsWords = !this.#showsWords;
    await this.#server.configure(this.#showsWords);
    this.refresh();
  }

  /** Asks again about each file on the screen. */
  refresh(): void {
    clearTimeout(this.#timer);
    this.#request.cancel();
    this.#request = new vscode.CancellationTokenSource();
    const { token } = this.#request;
    this.#drawCurrentLine();
    this.#timer = setTimeout(() => {
      for (const { document } of vscode.window.visibleTextEditors) {
        // A request fails when a later one takes its place. The server reports real faults itself.
        if (document.uri.scheme === "file") this.#fetch(document, token).catch(() => undefined);
      }
    }, PAUSE);
  }

  dispose(): void {
    clearTimeout(this.#timer);
    const drawn = [this.#status, this.#currentLine, this.#gutter, ...this.#underlines];
    vscode.Disposable.from(...drawn, ...this.#listeners).dispose();
  }

  async #fetch(document: vscode.TextDocument, token: vscode.CancellationToken): Promise<void> {
    const { version } = document;
    const lines = await this.#server.blame(document, false, token);
    const words = this.#showsWords ? await this.#server.blame(document, true, token) : [];
    if (token.isCancellationRequested) return;
    this.#blames.set(document, { version, lines, words });
    this.#draw();
  }

  /** The blame of the text that `editor` has now, if it has come. */
  #blameOf(editor: vscode.TextEditor | undefined): Blame | undefined {
    const blame = editor && this.#blames.get(editor.document);
    return blame?.version === editor?.document.version ? blame : undefined;
  }

  #draw(): void {
    this.#drawCurrentLine();
    for (const editor of vscode.window.visibleTextEditors) {
      this.#drawGutter(editor);
      this.#drawWords(editor);
    }
  }

  #drawCurrentLine(): void {
    const active = vscode.window.activeTextEditor;
    const line = active?.selection.active.line ?? 0;
    const run = this.#blameOf(active)?.lines.find(({ range }) => range.end.line >= line);
    const isWanted = vscode.workspace.getConfiguration("textmerge").get<boolean>("currentLine");
    for (const editor of vscode.window.visibleTextEditors) {
      const shown: vscode.DecorationOptions[] = [];
      if (run && isWanted && editor === active) {
        const { end } = editor.document.lineAt(line).range;
        const after = { contentText: run.commit.label };
        shown.push({ range: new vscode.Range(end, end), renderOptions: { after } });
      }
      editor.setDecorations(this.#currentLine, shown);
    }
    if (!run) {
      this.#status.hide();
      return;
    }
    const { id, author, age, label } = run.commit;
    this.#status.text = `$(git-commit) ${withoutIcons(id ? `${author}, ${age}` : label)}`;
    this.#status.tooltip = label;
    this.#status.show();
  }

  #drawGutter(editor: vscode.TextEditor): void {
    const runs = this.#showsGutter ? this.#blameOf(editor)?.lines : [];
    // Until the new blame comes, the old gutter moves with the text.
    if (!runs) return;
    const first = (editor.visibleRanges[0]?.start.line ?? 0) - MARGIN;
    const last = (editor.visibleRanges.at(-1)?.end.line ?? 0) + MARGIN;
    const byAuthor = vscode.workspace.getConfiguration("textmerge").get("gutterColor") === "author";
    const cells: vscode.DecorationOptions[] = [];
    for (const { range, commit } of runs) {
      const { start, end } = range;
      for (let line = Math.max(start.line, first); line <= Math.min(end.line, last); line++) {
        const before = cell(commit, line === start.line, byAuthor);
        cells.push({ range: new vscode.Range(line, 0, line, 0), renderOptions: { before } });
      }
    }
    editor.setDecorations(this.#gutter, cells);
  }

  #drawWords(editor: vscode.TextEditor): void {
    const runs = this.#blameOf(editor)?.words;
    if (!runs) return;
    for (const [shade, underline] of this.#underlines.entries()) {
      const own = runs.filter(({ commit }) => commit.authorShade === shade);
      editor.setDecorations(
        underline,
        own.map(({ range }) => range),
      );
    }
  }
}

/** One line of the gutter: a bar, and on the first line of a run its author and age. */
function cell(
  { author, age, ageShade, authorShade }: Commit,
  isFirst: boolean,
  byAuthor: boolean,
): vscode.ThemableDecorationAttachmentRenderOptions {
  const text = isFirst
    ? `${fit(author, AUTHOR_WIDTH)} ${fit(age.replace(/,.* /, " "), AGE_WIDTH)}`
    : "";
  let borderColor = new vscode.ThemeColor("editorGutter.modifiedBackground");
  if (ageShade !== undefined) borderColor = new vscode.ThemeColor(`textmerge.age${ageShade}`);
  if (byAuthor) borderColor = AUTHOR_COLORS[authorShade ?? -1] ?? borderColor;
  return {
    contentText: (text || " ").replaceAll(" ", "\u00a0"),
    color: QUIET,
    width: `${AUTHOR_WIDTH + AGE_WIDTH + 1}ch`,
    height: "100%",
    margin: "0 1ch 0 0",
    // The API has no field for one side of a border, and hands this to CSS as it is.
    border: "0 solid; border-right-width: 4px",
    borderColor,
  };
}

function fit(text: string, width: number): string {
  const characters = [...text];
  return characters.length > width
    ? `${characters.slice(0, width - 1).join("")}…`
    : text + " ".repeat(width - characters.length);
}
