package org.spanwake.core.providers;

import org.eclipse.tracecompass.tmf.core.dataprovider.IDataProviderDescriptor;

/** Describes a data provider to Trace Compass, whose own descriptor builder differs between versions. */
record Descriptor(String getId, String getName, String getDescription, IDataProviderDescriptor.ProviderType getType)
        implements IDataProviderDescriptor {}
