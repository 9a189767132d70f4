<?xml version="1.0" encoding="UTF-8"?>
<?eclipse version="3.4"?>
<plugin>
  <extension point="org.eclipse.linuxtools.tmf.core.analysis">
    <module id="org.spanwake.core.requests" name="Request Critical Paths"
        analysis_module="org.spanwake.core.RequestAnalysisModule" automatic="true" applies_experiment="true">
      <tracetype class="org.eclipse.tracecompass.tmf.ctf.core.trace.CtfTmfTrace"/>
      <tracetype class="org.spanwake.core.Ctf2Trace"/>
      <tracetype class="org.spanwake.core.SpanFileTrace"/>
    </module>
  </extension>
  <extension point="org.eclipse.linuxtools.tmf.core.tracetype">
    <category id="org.spanwake.core.category" name="Spanwake"/>
    <type id="org.spanwake.core.ctf2" name="CTF 2 Trace" category="org.spanwake.core.category" isDirectory="true"
        trace_type="org.spanwake.core.Ctf2Trace" event_type="org.eclipse.tracecompass.tmf.core.event.TmfEvent"/>
    <type id="org.spanwake.core.spanFile" name="Span File" category="org.spanwake.core.category" isDirectory="false"
        trace_type="org.spanwake.core.SpanFileTrace" event_type="org.eclipse.tracecompass.tmf.core.event.TmfEvent"/>
    <!-- Not declared a directory, or the import wizard would take a session for one trace. -->
    <type id="org.spanwake.core.folder" name="Recording Folder" category="org.spanwake.core.category" isDirectory="false"
        trace_type="org.spanwake.core.RecordingFolderTrace" event_type="org.eclipse.tracecompass.tmf.core.event.TmfEvent"/>
    <experiment id="org.spanwake.core.recording" name="Recording" category="org.spanwake.core.category"
        experiment_type="org.eclipse.tracecompass.tmf.core.trace.experiment.TmfExperiment"/>
  </extension>
  <extension point="org.eclipse.tracecompass.tmf.core.dataprovider">
    <dataProviderFactory id="org.spanwake.core.timeline"
        class="org.spanwake.core.providers.RequestTimelineDataProvider$Factory"/>
    <dataProviderFactory id="org.spanwake.core.criticalpath"
        class="org.spanwake.core.providers.CriticalPathDataProvider$Factory"/>
    <dataProviderFactory id="org.spanwake.core.pathsummary"
        class="org.spanwake.core.providers.TreeDataProvider$SummaryFactory"/>
    <dataProviderFactory id="org.spanwake.core.findings"
        class="org.spanwake.core.providers.TreeDataProvider$FindingsFactory"/>
  </extension>
</plugin>
