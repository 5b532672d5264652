-- What is live? Every visit leaves a thunk in the map.
--   ghc -O -rtsopts -prof -fprof-auto Visits.hs && ./Visits +RTS -hc -i0.005 -P
import Data.List (foldl')
import qualified Data.Map.Lazy as Map

page :: Int -> Int
page visit = length (show (visit * visit)) `mod` 7

count :: Map.Map Int Int -> Int -> Map.Map Int Int
count seen visit = Map.insertWith (+) (page visit) visit seen

main :: IO ()
main = print (Map.size (foldl' count Map.empty [1 .. 1000000]))
