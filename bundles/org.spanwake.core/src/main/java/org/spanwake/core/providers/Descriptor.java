package org.spanwake.core.providers;

import org.eclipse.tracecompass.tmf.core.dataprovider.IDataProviderDescriptor;

/** Describes a provider. Trace Compass's own builder is not the same in all its versions. */
record Descriptor(String getId, String getName, String getDescription, IDataProviderDescriptor.ProviderType getType)
        implements IDataProviderDescriptor {}
