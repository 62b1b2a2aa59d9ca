import json

import pandas as pd


def test_a_corpus_is_written_and_one_site_of_it_evaluated(wallwave):
    command = "simulate two-rooms --draw receiver.noise_db=1..3 --out corpus"
    assert "--sites N" in wallwave(command).err
    done = wallwave(f"{command} --sites 2 -j 1 --json")
    assert done.status == 0 and "fixes the floor plan" in done.err
    assert pd.read_csv(json.loads(done.out)["sites"])["receiver.noise_db"].between(1, 3).all()
    scored = wallwave("evaluate corpus/scans/site-00001 -m knn --json")
    assert json.loads(scored.out)["methods"]["knn"]["mean_m"] < 5
