<?xml version="1.0" encoding="UTF-8"?>
<site>
  <feature id="org.spanwake.feature">
    <category name="spanwake"/>
  </feature>
  <category-def name="spanwake" label="Spanwake"/>
</site>
