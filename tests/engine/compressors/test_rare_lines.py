"""What is rare in its section survives, though no word of it is known."""

import random

import pytest


def names(count, seed=1):
    rng = random.Random(seed)
    return ["".join(rng.choices("bcdfghklmnprstvz", k=7)) for _ in range(count)]


def view_of(engine, lines, **options):
    result = engine.compact("\n".join(lines) + "\n", command="./lauf", **options)
    assert result.lossy
    return result.body


@pytest.mark.parametrize("exit_code", [0, 1])
@pytest.mark.parametrize(
    ("usual", "rare"),
    [
        ("Prüfe Datei {}.txt ... erfolgreich", "Prüfe Datei {}.txt ... fehlgeschlagen"),
        ("Vérification de {} : réussie", "Vérification de {} : réussie après trois essais"),
        ("проверка {} пройдена", "сбой: диск {} не найден"),
        ("任务{}处理成功", "任务{}处理失败"),
        ("[+] {}", "[!] {}"),
        ("Abruf /{} Antwort 200", "Abruf /{} Antwort 503"),
    ],
)
def test_a_line_that_breaks_the_pattern_is_kept(engine, usual, rare, exit_code):
    lines = [(rare if place in (333, 611) else usual).format(name) for place, name in enumerate(names(900))]
    view = view_of(engine, lines, exit_code=exit_code)
    assert lines[333] in view
    assert lines[611] in view


def test_the_rarest_goes_ahead_of_a_minority(engine):
    states = ["übersprungen" if place % 25 == 0 else "fertig" for place in range(2000)]
    states[1003] = "abgebrochen"
    lines = [f"Auftrag {name} ist {state}" for name, state in zip(names(2000), states, strict=True)]
    assert lines[1003] in view_of(engine, lines, max_tokens=400)


def test_a_line_that_is_usual_elsewhere_is_kept_with_its_section(engine):
    lines = []
    for section, title in enumerate(names(12, seed=2)):
        usual, other = ("aktiv", "gesperrt") if section % 2 else ("gesperrt", "aktiv")
        rows = [f"Konto {name} ist {usual}" for name in names(60, seed=10 + section)]
        if section == 7:
            rows[31] = wanted = f"Konto qqqq ist {other}"
            owner = f"== Gruppe {title} =="
        lines += [f"== Gruppe {title} ==", *rows]
    above, found, _ = view_of(engine, lines, max_tokens=600).partition(wanted)
    assert found
    assert [line for line in above.splitlines() if line.startswith("==")][-1] == owner


def test_a_rare_line_is_kept_beside_a_failure_that_is_known_by_its_words(engine):
    lines = [f"Kopiere {name} fertig" for name in names(900)]
    lines[400] = "Kopiere qqqq verweigert"
    view = view_of(engine, [*lines, "error: 1 Datei fehlt"], exit_code=1)
    assert lines[400] in view


def test_a_rare_line_is_kept_among_lines_of_several_subjects_and_verbs(engine):
    rng = random.Random(3)
    subjects, verbs = (
        ["Ordner", "Index", "Konto", "Datei", "Gruppe", "Liste"],
        ["kopiert", "angelegt", "geprüft", "gesichert", "gelesen"],
    )
    lines = [f"{rng.choice(subjects)} {name} {rng.choice(verbs)}" for name in names(900)]
    lines[444] = "Tabelle qqqq beschädigt, Abbruch"
    assert lines[444] in view_of(engine, lines, max_tokens=400)
