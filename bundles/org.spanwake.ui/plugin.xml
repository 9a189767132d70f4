<?xml version="1.0" encoding="UTF-8"?>
<?eclipse version="3.4"?>
<plugin>
  <extension point="org.eclipse.ui.views">
    <category id="org.spanwake.ui.views" name="Spanwake"/>
    <view id="org.spanwake.ui.timeline" name="Request Timeline" category="org.spanwake.ui.views"
        class="org.spanwake.ui.views.RequestTimelineView" icon="icons/timeline.png"/>
    <view id="org.spanwake.ui.criticalPath" name="Request Critical Path" category="org.spanwake.ui.views"
        class="org.spanwake.ui.views.CriticalPathView" icon="icons/criticalPath.png"/>
    <view id="org.spanwake.ui.table" name="Requests" category="org.spanwake.ui.views"
        class="org.spanwake.ui.views.RequestsTableView" icon="icons/table.png"/>
    <view id="org.spanwake.ui.latency" name="Latency" category="org.spanwake.ui.views"
        class="org.spanwake.ui.views.LatencyView" icon="icons/latency.png"/>
    <view id="org.spanwake.ui.summary" name="Path Summary" category="org.spanwake.ui.views"
        class="org.spanwake.ui.views.PathSummaryView" icon="icons/summary.png"/>
    <view id="org.spanwake.ui.findings" name="Findings" category="org.spanwake.ui.views"
        class="org.spanwake.ui.views.FindingsView" icon="icons/findings.png"/>
    <view id="org.spanwake.ui.details" name="Details" category="org.spanwake.ui.views"
        class="org.spanwake.ui.views.DetailsView" icon="icons/details.png"/>
    <view id="org.spanwake.ui.io" name="I/O" category="org.spanwake.ui.views"
        class="org.spanwake.ui.views.IoView" icon="icons/latency.png"/>
  </extension>
  <extension point="org.eclipse.linuxtools.tmf.core.analysis">
    <output class="org.eclipse.tracecompass.tmf.ui.analysis.TmfAnalysisViewOutput" id="org.spanwake.ui.timeline">
      <analysisId id="org.spanwake.core.requests"/>
    </output>
    <output class="org.eclipse.tracecompass.tmf.ui.analysis.TmfAnalysisViewOutput" id="org.spanwake.ui.criticalPath">
      <analysisId id="org.spanwake.core.requests"/>
    </output>
    <output class="org.eclipse.tracecompass.tmf.ui.analysis.TmfAnalysisViewOutput" id="org.spanwake.ui.table">
      <analysisId id="org.spanwake.core.requests"/>
    </output>
    <output class="org.eclipse.tracecompass.tmf.ui.analysis.TmfAnalysisViewOutput" id="org.spanwake.ui.latency">
      <analysisId id="org.spanwake.core.requests"/>
    </output>
    <output class="org.eclipse.tracecompass.tmf.ui.analysis.TmfAnalysisViewOutput" id="org.spanwake.ui.summary">
      <analysisId id="org.spanwake.core.requests"/>
    </output>
    <output class="org.eclipse.tracecompass.tmf.ui.analysis.TmfAnalysisViewOutput" id="org.spanwake.ui.findings">
      <analysisId id="org.spanwake.core.requests"/>
    </output>
    <output class="org.eclipse.tracecompass.tmf.ui.analysis.TmfAnalysisViewOutput" id="org.spanwake.ui.details">
      <analysisId id="org.spanwake.core.requests"/>
    </output>
    <output class="org.eclipse.tracecompass.tmf.ui.analysis.TmfAnalysisViewOutput" id="org.spanwake.ui.io">
      <analysisId id="org.spanwake.core.requests"/>
    </output>
  </extension>
  <extension point="org.eclipse.ui.perspectives">
    <perspective id="org.spanwake.ui.requests" name="Requests" class="org.spanwake.ui.RequestsPerspective"
        icon="icons/timeline.png"/>
  </extension>
  <extension point="org.eclipse.linuxtools.tmf.ui.tracetypeui">
    <experiment tracetype="org.spanwake.core.recording" icon="icons/timeline.png">
      <perspective id="org.spanwake.ui.requests"/>
    </experiment>
  </extension>
  <extension point="org.eclipse.ui.commands">
    <command id="org.spanwake.ui.openRecording" name="Open Recording..."
        description="Show the requests of a session folder, an archive or span files"
        defaultHandler="org.spanwake.ui.OpenRecordingHandler"/>
  </extension>
  <extension point="org.eclipse.core.expressions.definitions">
    <definition id="org.spanwake.ui.inOurView">
      <with variable="activePart">
        <or>
          <instanceof value="org.spanwake.ui.views.PathView"/>
          <instanceof value="org.spanwake.ui.views.RequestsView"/>
        </or>
      </with>
    </definition>
  </extension>
  <extension point="org.eclipse.ui.handlers">
    <handler commandId="org.eclipse.ui.navigate.backwardHistory" class="org.spanwake.ui.views.JumpHistory$Handler">
      <activeWhen><reference definitionId="org.spanwake.ui.inOurView"/></activeWhen>
    </handler>
    <handler commandId="org.eclipse.ui.navigate.forwardHistory" class="org.spanwake.ui.views.JumpHistory$Handler">
      <activeWhen><reference definitionId="org.spanwake.ui.inOurView"/></activeWhen>
    </handler>
  </extension>
  <extension point="org.eclipse.ui.menus">
    <!-- The File menus of the Trace Compass application and of the Eclipse IDE. -->
    <menuContribution
        locationURI="menu:org.eclipse.tracecompass.rcp.ui.menu.file?before=org.eclipse.tracecompass.rcp.ui.menu.file.separator1">
      <command commandId="org.spanwake.ui.openRecording" icon="icons/timeline.png" mnemonic="R"/>
      <command commandId="org.eclipse.ui.file.import" label="Fetch Spans from Jaeger..." icon="icons/timeline.png" mnemonic="J">
        <parameter name="importWizardId" value="org.spanwake.ui.jaeger"/>
      </command>
    </menuContribution>
    <menuContribution
        locationURI="menu:org.eclipse.tracecompass.rcp.ui.menu.file?before=org.eclipse.tracecompass.rcp.ui.menu.file.separator2">
      <menu id="org.spanwake.ui.export" label="Export" mnemonic="p">
        <command commandId="org.eclipse.ui.file.export" label="Requests and Their Latency..." icon="icons/summary.png">
          <parameter name="exportWizardId" value="org.spanwake.ui.latencySummary"/>
        </command>
      </menu>
    </menuContribution>
    <menuContribution locationURI="menu:file?after=new.ext">
      <command commandId="org.spanwake.ui.openRecording" icon="icons/timeline.png"/>
    </menuContribution>
  </extension>
  <extension point="org.eclipse.ui.exportWizards">
    <wizard id="org.spanwake.ui.latencySummary" name="Requests and Their Latency" class="org.spanwake.ui.SummaryWizard"
        category="org.eclipse.linuxtools.tmf.export.category" icon="icons/summary.png">
      <description>Write the active recording's summary as CSV, JSON or HTML, or its traces for other tools.</description>
    </wizard>
  </extension>
  <extension point="org.eclipse.ui.importWizards">
    <wizard id="org.spanwake.ui.jaeger" name="Fetch Spans from Jaeger" class="org.spanwake.ui.JaegerWizard"
        category="org.eclipse.linuxtools.tmf.import.category" icon="icons/timeline.png">
      <description>Fetch the active recording's traces from a Jaeger server, for their names, tags and logs.</description>
    </wizard>
  </extension>
  <extension point="org.eclipse.ui.startup">
    <startup class="org.spanwake.ui.OpenAtStartup"/>
  </extension>
</plugin>
