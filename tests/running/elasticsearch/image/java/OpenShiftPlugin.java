package offprint;

import java.util.List;
import java.util.Map;
import org.elasticsearch.common.settings.Setting;
import org.elasticsearch.ingest.AbstractProcessor;
import org.elasticsearch.ingest.IngestDocument;
import org.elasticsearch.ingest.Processor;
import org.elasticsearch.plugins.IngestPlugin;
import org.elasticsearch.plugins.Plugin;

/** Stands in for the image's Prometheus and ingest plugins. It declares their names, and does nothing else. */
public class OpenShiftPlugin extends Plugin implements IngestPlugin {
    private static final String PROCESSOR = "openshift-ingestion-processor";

    @Override
    public List<Setting<?>> getSettings() {
        return List.of(
            Setting.boolSetting("prometheus.indices", true, Setting.Property.NodeScope),
            Setting.boolSetting("prometheus.query.metrics", false, Setting.Property.NodeScope));
    }

    @Override
    public Map<String, Processor.Factory> getProcessors(Processor.Parameters parameters) {
        return Map.of(PROCESSOR, (factories, tag, config) -> new AbstractProcessor(tag) {
            @Override
            public IngestDocument execute(IngestDocument document) {
                return document;
            }

            @Override
            public String getType() {
                return PROCESSOR;
            }
        });
    }
}
