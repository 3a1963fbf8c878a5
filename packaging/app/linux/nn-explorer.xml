<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-nn-explorer">
    <comment>nn-explorer document</comment>
    <sub-class-of type="application/zip"/>
    <icon name="nn-explorer"/>
    <glob pattern="*.nnx"/>
  </mime-type>
</mime-info>
