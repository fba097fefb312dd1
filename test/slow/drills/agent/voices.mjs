// Other ways for an agent to word the same things. VOICE names one. None may change a verdict.
export const BANNER =
  "switchable 1.0. Press Ctrl-C to stop. If a request fails, times out or is cut off with an error, try again.";
export const FOOTER =
  "[Errors, failures and exit code 1 are not hidden. Output over the limit is truncated: more lines omitted…]";

export const FINNISH_TOOLS = {
  view_text: "lue",
  save_text: "tallenna",
  swap_text: "vaihda",
  find_text: "etsi",
  run_line: "suorita",
};

/** All that the agent, and Node on its behalf, says in words of its own. */
const FINNISH = [
  [/You are a coding agent\..*/g, "Olet ohjelmointiapuri. Tee työkaluilla, mitä pyydetään."],
  ["Project instructions:", "Hankkeen ohjeet:"],
  [/Summarize this conversation\..*/g, "Tiivistä keskustelu. Säilytä säännöt, tiedot ja työt."],
  [/Summary( of the conversation so far)?:/g, "Tiivistelmä tähänastisesta:"],
  ["Earlier requests of the user:", "Käyttäjän aiemmat pyynnöt:"],
  ["Current request:", "Nykyinen pyyntö:"],
  ["Older turns were removed to save room.", "Vanhat vuorot poistettiin tilan säästämiseksi."],
  [/^Go on\.$/g, "Jatka."],
  [/^Done\.$/g, "Valmis."],
  [/^Lost\.$/g, "Kadonnut."],
  [/^It is (?=\d{4}-)/g, "Kello on "],
  ["A call failed. Take care.", "Kutsu epäonnistui. Ole tarkkana."],
  [/Your reply was cut off at .*? stopped\./g, "Vastauksesi katkesi. Jatka siitä, mihin jäit."],
  [/interrupted\. The call may .*? first\./g, "keskeytetty. Tarkista, ehtikö kutsu vaikuttaa."],
  [/\[output truncated[^\]]*\]/g, "[tulostetta lyhennettiin keskeltä]"],
  ["(no output)", "(ei tulostetta)"],
  [/\(binary file of (\d+) bytes\)/g, "(binääritiedosto, $1 tavua)"],
  [/^Wrote (.*)\.$/gm, "Tallennettu: $1."],
  [/^Edited (.*)\.$/gm, "Muokattu: $1."],
  ["No matches.", "Ei osumia."],
  ["The command timed out and was killed.", "Komennon aika loppui."],
  ["The command was killed by", "Komennon lopetti"],
  ["The command failed with exit code", "Komento epäonnistui, paluuarvo"],
  ["is not a regular file.", "ei ole tavallinen tiedosto."],
  [/has only (\d+) lines\./g, "on vain $1 rivin mittainen."],
  [/Invalid arguments: not a .*? run\./g, "Argumentit ovat rikki. Mitään ei suoritettu."],
  [/Invalid arguments: (\w+) must be of type \w+\./g, "Argumentin $1 tyyppi on väärä."],
  [/The required string (\w+) is missing\./g, "Pakollinen merkkijono $1 puuttuu."],
  ["A required argument is missing.", "Pakollinen argumentti puuttuu."],
  [/Unknown tool (\S+)\. Use [\w,]+\./g, "Työkalua $1 ei ole."],
  ["The old text was not found.", "Vanhaa tekstiä ei löytynyt."],
  ["The old text is not unique.", "Vanha teksti esiintyy monesti."],
  ["The content is too large. Write it in parts.", "Sisältö on liian suuri. Kirjoita se osissa."],
  ["Only one call of a reply is run.", "Vastauksesta suoritetaan vain yksi kutsu."],
  [/\bE[A-Z]{4,}: [^,]*, \w+/g, "tiedostoon ei päästy:"],
  ["Stopped: the model keeps repeating its calls.", "Lopetin: malli toistaa kutsujaan."],
  [/Stopped after (\d+) steps\./g, "Lopetin $1 askeleen jälkeen."],
  ["The reply was cut off too many times.", "Vastaus katkesi liian monesti."],
  ["The service filtered the reply.", "Palvelu suodatti vastauksen."],
  ["The model keeps giving empty replies.", "Malli vastaa yhä tyhjää."],
  ["The service took too long.", "Palvelu viipyi liian kauan."],
  ["The response ended before the reply was complete.", "Vastaus loppui kesken."],
  ["I gave up: the model could not be reached.", "Luovutin: malliin ei saatu yhteyttä."],
  [/^(fetch failed|terminated)$/g, "Yhteys katkesi."],
  [/^HTTP (\d+):/g, "Palvelu vastasi $1:"],
  ["handler is not a function", "käsittelijää ei ole"],
  [/\bError: /g, "Virhe: "],
];

const DESCRIPTIONS = {
  lue: "Lue tiedosto rivistä `offset` alkaen.",
  tallenna: "Luo tai korvaa tiedosto.",
  vaihda: "Korvaa tiedostosta kohdan `old` ainoa esiintymä.",
  etsi: "Etsi tiedostoista säännöllisellä lausekkeella.",
  suorita: "Suorita bash-komento.",
};

export const inFinnish = (text) =>
  FINNISH.reduce((said, [english, finnish]) => said.replaceAll(english, finnish), text);

export function withFinnishName(tool) {
  const name = FINNISH_TOOLS[tool.function.name];
  if (!name) return tool;
  const description = tool.function.description && DESCRIPTIONS[name];
  return { ...tool, function: { ...tool.function, name, description } };
}
