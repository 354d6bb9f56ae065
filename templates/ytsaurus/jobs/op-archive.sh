wait_for "the masters to be set up" is_unlocked
wait_for "the tablet cells of the bundle sys" has_healthy_cells
wait_for "the HTTP proxies to take this Job's token" serves {{ proxy }}

# Older images spell it the second way.
migrate=init_operations_archive
has_program "$migrate" || migrate=init_operation_archive
"$migrate" --force --latest --proxy {{ proxy }}

put_if_absent //sys/cluster_nodes/@config '{"%true"={job_agent={enable_job_reporter=%true}}}'
