// Save the picker's config, under its old name or a new one.
import { loadConfig, path, post, saveConfig } from "../api.js";
import { toast } from "../ui/notices.js";
import { claimName, renameConfig } from "../ui/stored-records.js";
import { movePasswordsOut } from "./sign-in.js";
import { withFieldName } from "./steps.js";

/** A second press, while the first is under way, does nothing. */
export async function save(session, andRun) {
  if (session.isSaving) return;
  session.isSaving = true;
  try {
    const name = String(session.config.name ?? session.saved?.name ?? "").trim();
    if (!name) throw new Error("Give the config a name first.");
    if (!(await takeName(session, name))) return;
    await movePasswordsOut(session);
    const { config } = session;
    const revision = await saveConfig(name, config, session.saved?.revision);
    session.set({ saved: { name, revision, text: JSON.stringify(config) } });
    history.replaceState(null, "", path`#/edit/${name}`);
    if (!andRun) return toast(`Saved ${name}.`);
    await post(path`configs/${name}/runs`);
    location.hash = path`#/configs/${name}`;
  } catch (error) {
    throw new Error(withFieldName(session.config, error.message));
  } finally {
    session.isSaving = false;
  }
}

/** Returns false if the user has cancelled it. */
async function takeName(session, name) {
  const { saved } = session;
  if (!saved) return claimName(name);
  if (saved.name === name) return true;
  if ((await loadConfig(saved.name)).revision !== saved.revision)
    throw new Error(`“${saved.name}” was changed elsewhere since you opened it.`);
  if (!(await renameConfig(saved.name, name))) return false;
  session.saved = { ...saved, name, revision: (await loadConfig(name)).revision };
  history.replaceState(null, "", path`#/edit/${name}`);
  return true;
}
