// A thin client of `textmerge lsp`. Hovers, actions and conflicts need no code here.

import * as vscode from "vscode";
import { BlameView } from "./blame.ts";
import { HistoryView } from "./history.ts";
import { Server, withoutIcons } from "./server.ts";

/** How long a refusal stays in the status bar, in milliseconds. */
const NOTICE_TIME = 5000;

let running: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const server = new Server(context);
  await server.start();
  running = server;
  const [blame, history] = [new BlameView(server), new HistoryView(server)];

  async function stepBack({ document, selection }: vscode.TextEditor): Promise<void> {
    const old = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Window, title: "Stepping back" },
      () => server.openBefore(document, selection),
    );
    // The server has it opened too, but the next step must not start before that is done.
    await vscode.window.showTextDocument(old.uri, { selection: old.range });
  }

  async function stepForward({ document }: vscode.TextEditor): Promise<void> {
    const newer = server.cameFrom(document);
    if (!newer) throw new Error("no step back led here");
    await vscode.window.showTextDocument(newer.uri, { selection: newer.range });
  }

  context.subscriptions.push(
    blame,
    history,
    editorCommand("textmerge.stepBack", stepBack),
    editorCommand("textmerge.stepForward", stepForward),
    editorCommand("textmerge.showHistory", (editor) => history.show(editor)),
    vscode.commands.registerCommand("textmerge.toggleGutter", () => blame.toggleGutter()),
    vscode.commands.registerCommand("textmerge.toggleWords", () => blame.toggleWords()),
    vscode.workspace.onDidChangeConfiguration(async (event) => {
      if (!event.affectsConfiguration("textmerge")) return;
      await server.configure();
      blame.refresh();
    }),
  );
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

/** The last command that was given. Each waits for the one before, so that no key press is lost. */
let latest = Promise.resolve();

/** A command on the active editor. Reaching the end of history is no cause for a dialog. */
function editorCommand(name: string, run: (editor: vscode.TextEditor) => Promise<void>) {
  async function attempt(): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    try {
      if (editor) await run(editor);
    } catch (error) {
      const cause = error instanceof Error ? error.message : String(error);
      vscode.window.setStatusBarMessage(`textmerge: ${withoutIcons(cause)}`, NOTICE_TIME);
    }
  }
  return vscode.commands.registerCommand(name, () => {
    latest = latest.then(attempt);
    return latest;
  });
}
