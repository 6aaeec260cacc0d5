<fmiModelDescription fmiVersion="3.0" instantiationToken="t"><CoSimulation modelIdentifier="m"/>
<TypeDefinitions><EnumerationType name="E"><Item name="a" value="1"/></EnumerationType></TypeDefinitions>
<ModelVariables><Enumeration name="x" valueReference="1" declaredType="E" start="2"/>
<Float64 name="B" valueReference="2" unit="m" start="1 2"><Dimension start="1"/><Dimension valueReference="1"/><Alias name="A"/></Float64>
</ModelVariables></fmiModelDescription>
