<?xml version="1.0" encoding="UTF-8"?>
<feature id="org.spanwake.feature" label="Spanwake" version="0.1.0.qualifier" provider-name="Spanwake">
  <description>Tells why a request was slow, from a kernel trace and the spans of a service.</description>
  <license url="https://www.eclipse.org/legal/epl-2.0/">Eclipse Public License 2.0</license>
  <plugin id="org.spanwake.core" version="0.0.0" unpack="false"/>
  <plugin id="org.spanwake.ui" version="0.0.0" unpack="false"/>
</feature>
