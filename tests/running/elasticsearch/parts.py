"""The parts of the scenario, in order."""

from bed.scenario import Scenario
from elasticsearch import forming, recovery, scaling, serving
from elasticsearch.images import images

SCENARIO = Scenario(
    images=images,
    short=[
        serving.installs,
        serving.guards_its_doors,
        serving.manages_indices,
        serving.refuses_a_scale_in_with_no_drain,
        serving.takes_a_setting_and_a_certificate,
    ],
    full=[
        scaling.scales_in,
        scaling.takes_the_node_back,
        serving.takes_a_setting,
        serving.takes_a_certificate,
        serving.stays_out_while_red,
        serving.stops_while_disks_are_full,
        forming.comes_back_in_waves,
        forming.starts_with_masters_that_hold_no_data,
        forming.grows_from_one_master_to_three,
        scaling.shrinks_twice_under_each_policy,
        scaling.survives_drains_that_stop_halfway,
        scaling.waits_for_a_node_and_is_suspended,
        scaling.shrinks_masters_that_hold_no_data,
        recovery.restores_a_snapshot,
        recovery.replaces_a_lost_disk,
        scaling.works_when_hardened,
    ],
)
