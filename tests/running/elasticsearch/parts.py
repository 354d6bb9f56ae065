"""The parts of the scenario, in order."""

from bed.scenario import Scenario
from elasticsearch import forming, serving
from elasticsearch.images import images

SCENARIO = Scenario(
    images=images,
    short=[
        serving.installs,
        serving.guards_its_doors,
        serving.manages_indices,
        serving.refuses_a_scale_in,
        serving.takes_a_setting_and_a_certificate,
    ],
    full=[
        serving.takes_a_setting,
        serving.takes_a_certificate,
        serving.stays_out_while_red,
        serving.stops_while_disks_are_full,
        forming.comes_back_in_waves,
        forming.starts_with_masters_that_hold_no_data,
        forming.grows_from_one_master_to_three,
    ],
)
