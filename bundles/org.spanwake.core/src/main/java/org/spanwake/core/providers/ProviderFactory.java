package org.spanwake.core.providers;

import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import org.eclipse.tracecompass.tmf.core.dataprovider.IDataProviderDescriptor;
import org.eclipse.tracecompass.tmf.core.dataprovider.IDataProviderFactory;
import org.eclipse.tracecompass.tmf.core.model.tree.ITmfTreeDataModel;
import org.eclipse.tracecompass.tmf.core.model.tree.ITmfTreeDataProvider;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.spanwake.core.RequestAnalysisModule;

/**
 * The base of the factories of data providers. It creates a provider for any trace, so that where the analysis cannot
 * run, the provider can say why.
 */
abstract class ProviderFactory implements IDataProviderFactory {
    private final Descriptor descriptor;
    private final Function<ITmfTrace, ITmfTreeDataProvider<? extends ITmfTreeDataModel>> constructor;

    ProviderFactory(
            Descriptor descriptor, Function<ITmfTrace, ITmfTreeDataProvider<? extends ITmfTreeDataModel>> constructor) {
        this.descriptor = descriptor;
        this.constructor = constructor;
    }

    @Override
    public ITmfTreeDataProvider<? extends ITmfTreeDataModel> createProvider(ITmfTrace trace) {
        return constructor.apply(trace);
    }

    @Override
    public Collection<IDataProviderDescriptor> getDescriptors(ITmfTrace trace) {
        return RequestAnalysisModule.of(trace) == null ? List.of() : List.of(descriptor);
    }
}
