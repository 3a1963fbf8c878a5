; Inno Setup's recipe: iscc /DVersion=0.1.0 /DDist=FOLDER installer.iss. It needs no administrator.

[Setup]
AppName=nn-explorer
AppVersion={#Version}
DefaultDirName={autopf}\nn-explorer
DisableProgramGroupPage=yes
PrivilegesRequired=lowest
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
ChangesAssociations=yes
SetupIconFile={#Dist}\nn-explorer\icon.ico
UninstallDisplayIcon={app}\icon.ico
OutputDir={#Dist}
OutputBaseFilename=nn-explorer-{#Version}-windows-setup
SolidCompression=yes

[InstallDelete]
; An older version's libraries must not mix with these.
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "{#Dist}\nn-explorer\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
; Or the first Save would offer the folder of the app itself.
Name: "{autoprograms}\nn-explorer"; Filename: "{app}\nn-explorer-window.exe"; WorkingDir: "{userdocs}"

[Registry]
Root: HKA; Subkey: "Software\Classes\.nnx"; ValueType: string; ValueData: "nnexplorer.document"; Flags: uninsdeletevalue uninsdeletekeyifempty
Root: HKA; Subkey: "Software\Classes\nnexplorer.document"; ValueType: string; ValueData: "nn-explorer document"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\nnexplorer.document\DefaultIcon"; ValueType: string; ValueData: "{app}\icon.ico"
Root: HKA; Subkey: "Software\Classes\nnexplorer.document\shell\open\command"; ValueType: string; ValueData: """{app}\nn-explorer-window.exe"" ""%1"""
