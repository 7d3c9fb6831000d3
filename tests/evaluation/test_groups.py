import json
from dataclasses import replace

import numpy as np
import pytest

from fewface.errors import InputError
from fewface.evaluation import Dataset, compare
from fewface.evaluation.groups import Groups


def test_spellings_of_a_group_are_one_and_blanks_come_last():
    groups = Groups.from_column({"Age band": np.array(["Old", "", "Élite", "old "])}, "age_band")
    assert (groups.names, groups.of.tolist()) == (["Élite", "Old", "(none)"], [1, 2, 0, 1])
    with pytest.raises(InputError, match=r"headed 'sex'\. Choose from: 'Age band'"):
        Groups.from_column({"Age band": np.array(["Old"])}, "sex")


def test_a_groups_errors_are_those_of_counting_its_probes(faces):
    """The second group's photos are the noisier."""
    images = np.concatenate([faces(8, 4, noise=0.5), faces(8, 4, seed=1, noise=3)])
    team = np.repeat(["clear", "noisy"], 32)
    dataset = Dataset(images.reshape(64, 24, 20), np.repeat(range(16), 4), fields={"team": team})
    [result] = compare(dataset, "nearestneighbour", shots=1, n_splits=6, groups="team").results
    clear, noisy = result.summary()["groups"]
    assert clear["accuracy"] == 1 > 0.7 > noisy["accuracy"]
    assert (noisy["people"], noisy["probes"], noisy["overall_false_accept_rate"]) == (8, 24, 0.1)
    assert (clear["accuracy"] + noisy["accuracy"]) / 2 == pytest.approx(result.accuracies.mean())

    for group in (clear, noisy):
        missed, named = [], []
        for split, outcome in zip(result.splits, result.with_strangers, strict=True):
            rank, top = outcome.matches.rank, outcome.matches.top_score
            # One of the 12 strangers may be named.
            above, own = top > np.sort(top[rank == 0])[-2], team[split.probes] == group["group"]
            missed += list(~(above & (rank == 1))[own & (rank > 0)])
            named += list(above[own & (rank == 0)])
        assert (group["miss_rate"], group["false_accept_rate"]) == (np.mean(missed), np.mean(named))


def test_what_cannot_be_measured_has_no_figure(dataset):
    few = replace(dataset, fields={"team": np.repeat(["a", "b"], [35, 5])}).take(np.arange(36))
    [row] = compare(few, "uootf", shots=3, n_splits=1, groups="team").summary()
    assert (row["groups"][0]["miss_rate"], row["groups"][1]["accuracy"]) == (None, None)


def test_the_command_takes_groups_from_a_list(run, folder, dataset):
    rows = [f"{name}/{i}.png,{name},{'ab'[i >= 10]}" for i, name in enumerate(dataset.names)]
    (folder / "list.csv").write_text("\n".join(["Photo,Name,Class", *rows]))
    line = f"evaluate {folder}/list.csv --method uootf --shots 1 --splits 2 --groups class"
    [row] = json.loads(run(f"{line} --json").out)
    assert [(one["group"], one["people"]) for one in row["groups"]] == [("a", 2), ("b", 6)]
    assert f"{100 * row['groups'][1]['accuracy']:.1f}" in run(line).out.splitlines()[-1]
    assert "this data has none" in run(f"evaluate {folder} --groups class").err
